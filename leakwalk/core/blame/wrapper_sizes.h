/* Finds wrappers for a recorder that sees no arguments or results, but only sizes and stacks.
 *
 * A place is taken for a wrapper's if its size depends on who calls it: many of its callers each
 * get one size again and again, and between them they get many sizes that structs could have. So is
 * a place that only a wrapper calls. That finds just the wrappers that much of a program uses. A
 * constructor of as many kinds of object, each asked for from its own line, looks the same. */
#pragma once

#include "core/model/shares.h"

/* Adds what it finds to wrappers.h. `total` is the usage of all that has been allocated.
 * O(shares) for each layer of wrappers. */
void wrappers_find_by_size(const Array *total);
