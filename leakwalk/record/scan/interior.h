/* Pointers into a block that hold it as surely as one to its start. */
#pragma once

#include "record/scan/classes.h"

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

/* Free Pascal's strings and dynamic arrays count too, once a Pascal program has been seen. */
extern bool interior_expects_pascal;

bool interior_pointer_holds(Addr pointer, Addr start, size_t size, unsigned heuristics,
                            Classes *classes);
