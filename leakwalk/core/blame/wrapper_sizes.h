/* Finds wrappers for a recorder that sees no arguments or results, but only sizes and stacks.
 *
 * A place is taken for a wrapper's if its size depends on who calls it. Its callers each get
 * one size again and again, and between them three or more that structs could have; or its sizes
 * vary, and its function is named as an allocator is. So is a place that only a wrapper calls. A
 * constructor of as many kinds of object, each asked for from its own line, looks the same. */
#pragma once

#include "core/model/shares.h"

/* The linker's name for the function that made a call, or NULL. */
typedef const char *(*SymbolFinder)(const Call *call);

/* Adds what it finds to wrappers.h. `total` is the usage of all that has been allocated, and
 * `symbol_of` can be NULL. O(shares) for each layer of wrappers. */
void wrappers_find_by_size(const Array *total, SymbolFinder symbol_of);
