/* The page's clues: what tracking says of some blocks, each once and without its count, so that the
 * page can sum the counts of any selection. A clue has the places that tell its story. */
#pragma once

#include "core/model/notes.h"
#include "report/html/frame_table.h"

typedef struct {
    json_object *rows;
    FrameTable *frames;
    HashTable by_story;
} ClueTable;

unsigned clue_number(ClueTable *table, const Clue *clue);

/* Adds the key "clues": the number and the count of the first so many of an Array of Clue. */
void clue_table_set(ClueTable *table, json_object *object, const Array *clues, size_t count);

void clue_table_destroy(ClueTable *table);
