/* A large piece is a mapping of its own. Small ones are rounded up to a power of two, cut from
 * shared mappings, and kept for reuse when they are freed. */
#include "core/base/arena.h"

enum {
    SMALLEST_BYTES = 16,
    LARGEST_SMALL_BYTES = SMALLEST_BYTES << (ARENA_SIZE_CLASSES - 1),
    LEAST_SHARED_BYTES = 1 << 20,
    MOST_SHARED_BYTES = 32 << 20,
};

/* Stands before the memory that is handed out. */
typedef struct Piece {
    _Alignas(ULong) size_t bytes;
    struct Piece *next; /* Among the mappings, or among the freed pieces of its size. */
} Piece;

static size_t bytes_for(const Arena *arena, size_t count, size_t size)
{
    size_t bytes;
    bool fits = !__builtin_mul_overflow(count, size, &bytes) && (ptrdiff_t)bytes >= 0;

    if (!fits && arena)
        platform_abandon_walk("it needs more memory than a process can address");
    CHECK(fits);
    return MAX(bytes, 1);
}

static unsigned size_class(size_t bytes)
{
    unsigned class = 0;

    while ((size_t)SMALLEST_BYTES << class < bytes)
        class ++;
    return class;
}

__attribute__((noreturn)) static void run_out(void)
{
    platform_abandon_walk("there is not enough memory");
}

/* It settles for `least` bytes if memory is short. */
static Piece *map_piece(Arena *arena, size_t bytes, size_t least)
{
    Piece *piece = platform_map(sizeof(Piece) + bytes);

    if (!piece && least < bytes)
        piece = platform_map(sizeof(Piece) + (bytes = least));
    if (!piece)
        run_out();
    *piece = (Piece){bytes, arena->mappings};
    return arena->mappings = piece;
}

/* They grow, since a host can give a large one huge pages, and page faults are much of a walk. */
static void add_shared_mapping(Arena *arena)
{
    size_t bytes = MIN(MAX(2 * arena->shared_bytes, LEAST_SHARED_BYTES), MOST_SHARED_BYTES);
    Piece *piece = map_piece(arena, bytes - sizeof(Piece), LEAST_SHARED_BYTES - sizeof(Piece));

    arena->unused = (char *)(piece + 1);
    arena->unused_bytes = piece->bytes;
    arena->shared_bytes = sizeof(Piece) + piece->bytes;
}

static Piece *small_piece(Arena *arena, unsigned class)
{
    size_t bytes = (size_t)SMALLEST_BYTES << class;
    Piece *piece = arena->freed[class];

    if (piece) {
        arena->freed[class] = piece->next;
        memset(piece + 1, 0, bytes);
        return piece;
    }
    if (arena->unused_bytes < sizeof(Piece) + bytes)
        add_shared_mapping(arena);
    piece = (Piece *)arena->unused;
    piece->bytes = bytes;
    arena->unused += sizeof(Piece) + bytes;
    arena->unused_bytes -= sizeof(Piece) + bytes;
    return piece;
}

void *arena_allocate(Arena *arena, size_t count, size_t size)
{
    size_t bytes = bytes_for(arena, count, size);

    if (!arena)
        return memset(platform_resize(NULL, bytes), 0, bytes);
    if (arena->failing_allocation && --arena->failing_allocation == 0)
        run_out();
    if (bytes > LARGEST_SMALL_BYTES)
        return map_piece(arena, bytes, bytes) + 1;
    return small_piece(arena, size_class(bytes)) + 1;
}

void *arena_resize(Arena *arena, void *memory, size_t count, size_t size)
{
    size_t bytes = bytes_for(arena, count, size);

    if (!arena)
        return platform_resize(memory, bytes);
    void *moved = arena_allocate(arena, count, size);
    if (memory)
        memcpy(moved, memory, MIN(bytes, ((Piece *)memory)[-1].bytes));
    arena_free(arena, memory);
    return moved;
}

void arena_free(Arena *arena, void *memory)
{
    if (!memory || !arena) {
        platform_release(memory);
        return;
    }
    Piece *piece = (Piece *)memory - 1;
    if (piece->bytes <= LARGEST_SMALL_BYTES) {
        piece->next = arena->freed[size_class(piece->bytes)];
        arena->freed[size_class(piece->bytes)] = piece;
        return;
    }
    /* What is freed was mostly mapped last. */
    Piece **link = &arena->mappings;
    while (*link != piece)
        link = &(*link)->next;
    *link = piece->next;
    platform_unmap(piece, sizeof(Piece) + piece->bytes);
}

void arena_clear(Arena *arena)
{
    for (Piece *piece = arena->mappings, *next; piece; piece = next) {
        next = piece->next;
        platform_unmap(piece, sizeof(Piece) + piece->bytes);
    }
    *arena = (Arena){0};
}

void arena_rewind(Arena *arena)
{
    Piece *only = arena->mappings;

    if (!arena->unused || only->next) {
        arena_clear(arena);
        return;
    }
    memset(only + 1, 0, only->bytes - arena->unused_bytes);
    *arena = (Arena){only, .unused = (char *)(only + 1), .unused_bytes = only->bytes,
                     .shared_bytes = arena->shared_bytes};
}
