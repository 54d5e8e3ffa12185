#pragma once

#include "core/graph/cycles.h"

/* Prints each shape of lost cycle that any of `blocks`, an Array of NodeId, hangs on. */
void cycles_print(Output *out, Cycles *cycles, const Array *blocks);
