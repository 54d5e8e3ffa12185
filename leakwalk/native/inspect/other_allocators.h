/* The allocators whose heaps cannot be read, known by the process's objects. */
#pragma once

#include "native/inspect/subject.h"
#include "native/observer/heaps/heaps.h"

/* Abandons the walk if one of them serves malloc, or if no heap was found. Adds a sentence to an
 * Array of const char * for one that only works beside malloc. */
void other_allocators_check(const Subject *subject, const Heaps *heaps, Array *caveats);
