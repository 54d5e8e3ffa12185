/* What an allocator's function does: FUNCTION=ROLE(ARGUMENT,...)[@CONVENTION].
 * docs/reference.md gives the syntax. The built-in heaps are written in it too. */
#pragma once

#include "valgrind/arch/convention.h"

typedef enum {
    DOES_ALLOCATE,
    DOES_ZERO_ALLOCATE,
    DOES_REALLOCATE,
    DOES_BATCH, /* Gives a list of blocks, linked by their first words. */
    DOES_FREE,
    DOES_DESTROY,
    DOES_UPKEEP, /* Whatever it allocates or maps is the allocator's own. */
} HeapRole;

typedef enum {
    TAKES_SIZE,
    TAKES_COUNT,
    TAKES_POINTER,
    TAKES_POINTER_BY_REFERENCE,
    TAKES_POOL,
    TAKES_PLACE_FOR_RESULT,
    TAKES_KINDS,
} HeapArgument;

enum { NOT_TAKEN = -1 };

typedef struct {
    const HChar *text;
    const HChar *pattern; /* Of the function or, with an offset, of its object. */
    Addr offset;
    HeapRole role;
    Convention convention;
    Int position[TAKES_KINDS]; /* Of each kind of argument, or NOT_TAKEN. */
} Description;

/* Gives NULL, or what is wrong with the text. */
const HChar *description_parse(const HChar *text, Description *description);
