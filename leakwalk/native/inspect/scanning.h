/* From the heaps of an inspected process to its graph. */
#pragma once

#include "native/inspect/subject.h"
#include "native/observer/heaps/heaps.h"

/* The heaps are read, but may have damage. They last until the next call. */
Heaps *scanning_read_heaps(const Subject *subject);

/* The blocks have the contexts of their sorts. It frees the heaps' list of them. `stacks` gets an
 * Array of AddressRange. */
Graph *scanning_make_graph(const Subject *subject, Arena *arena, Array **stacks);
