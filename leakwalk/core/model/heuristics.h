/* The kinds of pointer into a block that a leak check may trust. */
#pragma once

#include "core/base/types.h"

/* Memcheck's, by its names and in its order, and then the one that core/graph/offsets.h applies. */
#define HEURISTIC_NAMES "stdstring,length64,newarray,multipleinheritance,offsets"
enum {
    HEURISTIC_STD_STRING = 1,
    HEURISTIC_LENGTH_64 = 2,
    HEURISTIC_NEW_ARRAY = 4,
    HEURISTIC_MULTIPLE_INHERITANCE = 8,
    HEURISTICS_ALL = 15, /* Of memcheck's, so that its options keep their meaning. */
    HEURISTIC_OFFSETS = 16,
};

/* Takes a list of those names, in which "all" can be one. False if it is no such list. */
bool heuristics_from_text(const char *text, unsigned *heuristics);

/* The same, but it refuses the option. */
unsigned heuristics_parse(const char *argument, const char *value);
