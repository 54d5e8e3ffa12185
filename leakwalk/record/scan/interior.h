/* Pointers into a block that hold it as surely as one to its start. */
#pragma once

#include "core/model/heuristics.h"
#include "record/scan/classes.h"

/* Free Pascal's strings and dynamic arrays count too, once a Pascal program has been seen. */
extern bool interior_expects_pascal;

bool interior_pointer_holds(Addr pointer, Addr start, size_t size, unsigned heuristics,
                            Classes *classes);
