/* The memory that the program has mapped for itself, with the context that mapped each part.
 * With --pages-as-heap these are also the ledger's blocks. The caller holds the recorder's lock. */
#pragma once

#include "core/base/range_map.h"
#include "core/model/shares.h"

typedef struct {
    MappedRange range;
    ContextId context;
    uint16_t thread;
    bool is_data; /* Anonymous and writable from the start, which no thread stack is. */
} Mapping;

void mappings_init(bool as_heap);

/* Both take whole pages, and replace whatever was in the range. O(log mappings). */
void mappings_add(Addr start, size_t length, ContextId context, bool is_data);
void mappings_remove(Addr start, size_t length);

/* A usage: the writable memory of no file that the program mapped as it ran, but for
 * what a watched allocator owns. O(mappings). */
Array *mappings_unexplained(void);

/* The first mapping that ends at or after an address, or NULL. */
const Mapping *mapping_from(Addr address);

/* The one that holds an address, or NULL. */
const Mapping *mapping_at(Addr address);
