/* Pointers into a block that hold it as surely as one to its start. */
#pragma once

#include "base/valgrind_api.h"

/* Memcheck's, by its names and in its order. */
#define HEURISTIC_NAMES "stdstring,length64,newarray,multipleinheritance"
enum {
    HEURISTIC_STD_STRING = 1,
    HEURISTIC_LENGTH_64 = 2,
    HEURISTIC_NEW_ARRAY = 4,
    HEURISTIC_MULTIPLE_INHERITANCE = 8,
    HEURISTICS_ALL = 15,
};

/* Free Pascal's strings and dynamic arrays count too, once a Pascal program has been seen. */
extern Bool interior_expects_pascal;

Bool interior_pointer_holds(Addr pointer, Addr start, SizeT size, UInt heuristics);
