/* Where memory comes from. Lasting memory is the host's, and never runs out. A walk of the heap
 * needs much more, so it takes all of it from an arena: that can run out, which abandons the walk,
 * and is given back whole however the walk ends.
 *
 * Wherever an arena is asked for, NULL stands for lasting memory. A zeroed Arena is an empty one.
 */
#pragma once

#include "core/base/platform.h"

enum { ARENA_SIZE_CLASSES = 12 };

typedef struct {
    struct Piece *mappings;
    struct Piece *freed[ARENA_SIZE_CLASSES];
    char *unused;                      /* In the latest mapping for small pieces. */
    size_t unused_bytes, shared_bytes; /* Of that mapping. */
    unsigned failing_allocation;       /* For tests: it runs out at this one, counted from 1. */
} Arena;

/* Zeroed, and aligned for any number or pointer. */
void *arena_allocate(Arena *arena, size_t count, size_t size);

/* As realloc: what is added is not zeroed. */
void *arena_resize(Arena *arena, void *memory, size_t count, size_t size);
void arena_free(Arena *arena, void *memory);

/* Frees all that it has given, and leaves it empty. */
void arena_clear(Arena *arena);

/* The same, for one that is soon used again: it keeps its memory if that is little. */
void arena_rewind(Arena *arena);

#define NEW_IN(arena, type, count) ((type *)arena_allocate(arena, count, sizeof(type)))
#define NEW_ZEROED(type, count) NEW_IN(NULL, type, count)
#define NEW(type) NEW_ZEROED(type, 1)

/* An array of unsigned numbers with every bit set, which stands for "none". */
#define NEW_UNSET(arena, type, count)                                                              \
    ((type *)memset(NEW_IN(arena, type, count), 0xff, (count) * sizeof(type)))
