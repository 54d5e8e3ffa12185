/* How glibc's malloc lays its records out, from 2.28 on.
 *
 * A chunk starts with two words: the size of the one before, if that is free, and its own size
 * with three flags. Its block follows, and runs on over the first word of the next chunk. */
#pragma once

#include "native/observer/heaps/heaps.h"

enum { PREVIOUS_IS_USED = 1, CHUNK_IS_MAPPED = 2, CHUNK_IS_THREADS = 4, CHUNK_FLAGS = 7 };

/* An arena's fields, in words from its pointer to its top chunk. Each bin is a pair of links. */
enum { ARENA_BINS = 2, BIN_COUNT = 127, ARENA_BIN_MAP = ARENA_BINS + 2 * BIN_COUNT };

typedef struct {
    Addr start, end;
    Addr top_field; /* The fast bins come before it, up to 2.42. */
    Addr top, next;
    size_t bytes; /* That it has from the system. */
    unsigned fast_bins;
    bool is_contiguous;
    size_t found_bytes;
} GlibcArena;

typedef struct {
    Heaps *heaps;
    Process *process;
    size_t word, alignment, least_chunk;
    Array *arenas; /* Of GlibcArena. */
} Glibc;

/* The first chunk at or after an address whose block is aligned. */
static inline Addr glibc_first_chunk(const Glibc *glibc, Addr start)
{
    return ROUND_UP(start + 2 * glibc->word, glibc->alignment) - 2 * glibc->word;
}
