/* Pointers into a block that hold it as surely as one to its start. */
#pragma once

#include "core/model/heuristics.h"
#include "record/scan/classes.h"

bool interior_pointer_holds(Addr pointer, Addr start, size_t size, unsigned heuristics,
                            Classes *classes);
