/* A function that is watched, and the heap that it belongs to. */
#pragma once

#include "core/model/objects.h"
#include "record/blocks/foreign.h"
#include "record/ledger/sites.h"
#include "valgrind/code/functions.h"
#include "valgrind/watch/pool_description.h"

typedef enum {
    POOL_ON_TRIAL, /* It may take every block from malloc: its first small one will show. */
    POOL_UNUSED,   /* It has given no block yet. */
    POOL_IN_USE,
    POOL_BYPASSED, /* Every block is malloc's, so there is nothing to watch. */
} PoolState;

/* A pool that has been found. */
typedef struct {
    const PoolDescription *description;
    PoolState state;
    const CodeObject *object; /* NULL if it has no signs, and so may be in any. */
    SiteId first_site;        /* While on trial: the first that its latest call may have made. */
    ForeignHeap *heap;        /* NULL unless one of its functions is watched. */
} FoundPool;

typedef struct {
    HashNode node; /* Keyed by plain address. */
    Description description;
    ForeignHeap *heap;
    FoundPool *pool;     /* Or NULL. */
    Addr trampolines_to; /* 0 unless it is a trampoline. */
} WatchedFunction;
