/* The memory that the program has mapped for itself, with the context that mapped each part.
 * With --pages-as-heap these are also the ledger's blocks. */
#pragma once

#include "profile/usage.h"

typedef struct {
    Addr last; /* Its last byte: the key. */
    Addr start;
    ContextId context;
    UShort thread;
    Bool is_data; /* Anonymous and writable from the start, which no thread stack is. */
} Mapping;

void mappings_init(Bool as_heap);

/* Both take whole pages, and replace whatever was in the range. O(log mappings). */
void mappings_add(Addr start, SizeT length, ContextId context, Bool is_data);
void mappings_remove(Addr start, SizeT length);

/* A usage: the writable memory of no file that the program mapped as it ran, but for
 * what a watched allocator owns. O(mappings). */
XArray *mappings_unexplained(void);

/* The first mapping that ends at or after an address, or NULL. */
const Mapping *mapping_from(Addr address);
