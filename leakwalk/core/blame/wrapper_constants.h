/* Finds wrappers for a recorder that sees no arguments, from the code of their callers.
 *
 * If each block from one caller has the size that it passes as a constant, and the same is true of
 * another caller and another size, then every call from there to the allocator is a wrapper's. A
 * header may be added, if it is the same for both. */
#pragma once

#include "core/blame/call_constants.h"
#include "core/model/shares.h"

typedef CallConstants (*ConstantFinder)(const Call *call);

/* Adds what it finds to wrappers.h. `total` is the usage of all that has been allocated. O(shares)
 * for each layer of wrappers. */
void wrappers_find_by_constants(const Array *total, ConstantFinder constants_of);
