/* Where the resident size is. */
#pragma once

#include "core/graph/graph.h"
#include "native/observer/heaps/heaps.h"

/* Fills in the parts, and gives the usage of the free memory that blocks pin. `stacks` is an Array
 * of AddressRange. */
Array *accounting_take(const Heaps *heaps, const Array *stacks, const Graph *graph,
                       ULong resident[RESIDENT_PARTS]);
