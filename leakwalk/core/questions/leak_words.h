/* The words of leak_check, which are memcheck's and have its defaults. */
#pragma once

#include "core/answers/losses.h"
#include "core/questions/inquiry.h"

typedef struct {
    LeakCheck check;
    bool wants_tree; /* In place of the records. */
    bool has_heuristics;
    unsigned heuristics;
} LeakWords;

/* Reads all the rest, or fails the inquiry. */
bool leak_words_read(Inquiry *inquiry, LeakWords *words);
