/* Reads the heaps of glibc's malloc, from 2.28 on. Chunks must tile each heap exactly, and add up
 * to what its arena has from the system. */
#pragma once

#include "native/observer/heaps/heaps.h"

/* Adds the blocks, marks those that are cached, and leaves them sorted. */
void glibc_read(Heaps *heaps);

/* The heaps of threads' arenas lie at multiples of this. */
static inline Addr glibc_thread_heap_bytes(unsigned word_bytes)
{
    return word_bytes == 8 ? 64 << 20 : 1 << 20;
}

/* A thread's arena follows the header of its first heap. */
static inline bool glibc_may_be_thread_arena(Addr address, unsigned word_bytes)
{
    return address % glibc_thread_heap_bytes(word_bytes) - 1 < 16 * word_bytes;
}

typedef struct {
    Addr arena, previous;
    size_t size, writable;
} ThreadHeap;

/* Whether the header of such a heap is at one of those multiples. */
bool glibc_thread_heap_at(Process *process, Addr start, ThreadHeap *heap);
