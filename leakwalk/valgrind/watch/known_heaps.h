/* The allocators that leakwalk knows by their symbols. */
#pragma once

#include "record/blocks/foreign.h"
#include "valgrind/platform/valgrind_api.h"

/* "auto" stands for those whose symbols appear. The others are in the order of known_heaps. */
#define KNOWN_HEAP_NAMES "libc,fpc,boehm,jemalloc,tcmalloc,mimalloc,auto"
enum { KNOWN_LIBC, KNOWN_HEAP_COUNT = 6, KNOWN_HEAPS_AUTO = 1 << KNOWN_HEAP_COUNT };

/* Each list ends with NULL. */
typedef struct {
    const HChar *title;
    const HChar *trigger; /* A pattern for a symbol that only this allocator has. */
    const HChar *const *descriptions;
    Bool has_malloc;              /* It may also define the C and C++ functions. */
    const HChar *const *own_data; /* Symbols that are no roots. */
    void (*start)(ForeignHeap *heap, const DebugInfo *object); /* Or NULL. */
} KnownHeap;

extern const KnownHeap known_heaps[KNOWN_HEAP_COUNT];
extern const HChar *const malloc_descriptions[];
