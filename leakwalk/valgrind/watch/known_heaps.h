/* The allocators that leakwalk knows by their symbols. */
#pragma once

#include "record/blocks/foreign.h"
#include "valgrind/platform/valgrind_api.h"
#include "valgrind/watch/pool_description.h"

/* "auto" means all whose symbols appear. The names before it are in the order of known_heaps. */
#define KNOWN_HEAP_NAMES "libc,fpc,boehm,jemalloc,tcmalloc,mimalloc,auto," BUILT_IN_POOL_NAMES
enum { KNOWN_LIBC, KNOWN_HEAP_COUNT = 6, KNOWN_HEAPS_AUTO = 1 << KNOWN_HEAP_COUNT };

/* Each list ends with NULL. */
typedef struct {
    const HChar *title;
    /* A pattern for a function of this allocator's. A * at its start is a prefix, which the build
     * chose, and which the witnesses, the descriptions and malloc's family then have too. */
    const HChar *trigger;
    /* A program may have a function of that name. So one of these symbols must be there too, unless
     * there are none or the prefix is a usual one. */
    const HChar *const *witnesses, *const *usual_prefixes;
    const HChar *const *descriptions;
    Bool has_malloc;              /* It may also define malloc's family. */
    Bool has_operators;           /* And new and delete. */
    const HChar *const *own_data; /* Symbols that are no roots. */
    /* The internal functions by which it gets memory from the kernel, or NULL. It also calls them
     * outside any watched call: as it starts, in free, and on threads of its own. */
    const HChar *const *mappers;
    void (*start)(ForeignHeap *heap, const DebugInfo *object); /* Or NULL. */
} KnownHeap;

extern const KnownHeap known_heaps[KNOWN_HEAP_COUNT];
extern const HChar *const malloc_descriptions[];
extern const HChar *const operator_descriptions[];
