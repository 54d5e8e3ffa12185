/* The page's verdict: that of `summary`, with the places that each finding names. */
#pragma once

#include "report/html/clue_table.h"
#include "report/profiles/input.h"

/* Adds the keys "findings" and "remarks". */
void finding_data_add(json_object *run, ClueTable *clues, Input *input);
