/* Finds pools, the user's and the built-in ones, in objects as they are loaded. */
#pragma once

#include "core/model/objects.h"
#include "record/heap/foreign_ledger.h"
#include "valgrind/watch/search.h"

/* The description may still grow, until the first search. */
void pools_add_users(const PoolDescription *description);

/* `built_in` is a set of BUILT_IN_POOL_NAMES, and the same each time. A pool is passed over if any
 * of its functions is watched already, so the user's own description of it stands alone. */
void pools_search(const CodeObject *object, UInt built_in);

/* Warns of each of the user's descriptions that has matched nothing. */
void pools_report_unmatched(void);

/* A pool has given a block, and is not yet known to be in use. Gives whether the block is its own,
 * and not just one of malloc's that it has passed on. */
Bool pool_judge_block(FoundPool *pool, const ForeignBlock *block);

/* Whether an interpreter is loaded whose pool has given no block yet. What it maps meanwhile may
 * turn out to be the pool's. */
Bool pools_await_interpreter(void);

/* A pool's blocks are about to be freed, which is how a service ends and frees its leak too. Calls
 * pools_on_large_free if they are most of a large heap that has grown since the last such call. */
void pools_note_free(ForeignHeap *heap, Addr pool);
extern void (*pools_on_large_free)(void);

/* Whether a thread is in a watched allocator. The watcher sets it. */
extern Bool (*pools_is_in_allocator)(ThreadId thread);
