/* What an allocator's function does: FUNCTION=ROLE(ARGUMENT,...)[@CONVENTION].
 * docs/allocators.md gives the syntax. The built-in heaps are written in it too. */
#pragma once

#include "valgrind/arch/convention.h"

typedef enum {
    DOES_ALLOCATE,
    DOES_ZERO_ALLOCATE,
    DOES_REALLOCATE,
    DOES_REALLOCATE_OR_FREE, /* The old block is gone even if it fails. */
    DOES_RESIZE,             /* In place. Gives the usable size, which is too small if it fails. */
    DOES_BATCH,              /* Gives a list of blocks, linked by their first words. */
    DOES_COPY_STRING,        /* Gives a string, which is a new block unless it is `ptr`. */
    DOES_CREATE,             /* Gives a new pool, whose header is a block. */
    DOES_TELL_USABLE,        /* Gives how many bytes of a block the program may use. */
    DOES_ROUND,              /* The same, for any block of a size. */
    DOES_GIVE_HANDLE,        /* Gives this thread's own name for a pool. */
    DOES_UPKEEP,             /* Whatever it allocates or maps is the allocator's own. */
    DOES_INSPECT,            /* Looks at which functions a table holds. */
    /* These have no result that matters. */
    DOES_FREE,
    DOES_FREE_LIST,
    DOES_REF,
    DOES_UNREF,
    DOES_WRAP,      /* What it allocates is for its caller. */
    DOES_SHUT_DOWN, /* Leads to a teardown. */
    DOES_TEAR_DOWN, /* During a shutdown, it starts to free everything. */
    /* These need a pool. */
    DOES_DESTROY,
    DOES_CLEAR,    /* Frees a pool's blocks, but not its header. */
    DOES_DISSOLVE, /* Ends a pool, whose blocks live on in none. */
    DOES_SELECT,   /* Names the pool for this thread's calls that take none. */
} HeapRole;

typedef enum {
    TAKES_SIZE,
    TAKES_COUNT,
    TAKES_POINTER,
    TAKES_POINTER_BY_REFERENCE,
    TAKES_POOL,
    TAKES_PLACE_FOR_RESULT,
    TAKES_PLACE_FOR_USABLE,
    TAKES_SIZE_IN_WHOLE_PAGES, /* A size, of which the program may use the last page whole. */
    TAKES_EXTRA,               /* Bytes beyond the size that a resize may add. */
    TAKES_LINK,                /* The offset in each block of its pointer to the next. */
    TAKES_KINDS,
} HeapArgument;

enum { NOT_TAKEN = -1, NO_SLOT = -1 };

typedef struct {
    const HChar *text;
    const HChar *pattern; /* Of the function or, with an offset, of its object. */
    Addr offset;
    Int slot; /* In the table that the function calls through, or NO_SLOT. */
    HeapRole role;
    Convention convention;
    Int position[TAKES_KINDS]; /* Of each kind of argument, or NOT_TAKEN. */
    Bool takes_only_size;      /* And gives one block. */
} Description;

static inline Bool role_replaces_a_block(HeapRole role)
{
    return role == DOES_REALLOCATE || role == DOES_REALLOCATE_OR_FREE || role == DOES_RESIZE;
}

static inline Bool role_counts_references(HeapRole role)
{
    return role == DOES_REF || role == DOES_UNREF;
}

static inline Bool role_is_landmark(HeapRole role)
{
    return role == DOES_WRAP || role == DOES_SHUT_DOWN || role == DOES_TEAR_DOWN;
}

/* Gives NULL, or what is wrong with the text. */
const HChar *description_parse(const HChar *text, Description *description);
