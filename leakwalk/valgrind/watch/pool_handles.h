/* Some allocators give each thread a handle of its own for a pool, such as mimalloc's theap for a
 * heap. The running thread's handles stand for their pools wherever a function takes one. */
#pragma once

#include "record/blocks/foreign.h"

void pool_handles_add(const ForeignHeap *heap, Addr handle, Addr pool);

/* The pool that `name` is a handle for, or else `name` itself. */
Addr pool_handles_resolve(const ForeignHeap *heap, Addr name);

/* The pool has ended, and with it the handles of every thread. O(handles). */
void pool_handles_remove(const ForeignHeap *heap, Addr pool);
