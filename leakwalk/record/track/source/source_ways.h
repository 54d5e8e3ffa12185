/* Finds in a function's outline where a missing release belongs. The machine code has told where
 * the function was done with the pointer, and which lines it passed then. */
#pragma once

#include "core/base/hash_table.h"
#include "record/track/source/outline.h"

/* The tables are sets of lines. */
typedef struct {
    unsigned origin;  /* The line that got the pointer, or 0 for an argument. */
    unsigned opening; /* That of its last use, or of the branch that left all its uses. */
    unsigned offer;  /* That of a call which may have taken the pointer, if the opening tests it. */
    bool is_loaded;  /* The origin took it out of memory, and from no call. */
    bool is_result;  /* The origin's call returned it, and did not leave it in a local. */
    bool is_fork;    /* The opening is a branch. */
    bool goes_round; /* The function can come back to the opening. */
    bool is_returned; /* Other ways return the pointer. */

    HashTable passed;          /* After the opening. */
    HashTable freeing;         /* Those of them that release anything. */
    HashTable releasing;       /* Where other ways release the pointer, */
    HashTable disposing;       /* and where they do that, store it, or may hand it over. */
    const HashTable *compiled; /* All that have instructions. */
} WayFacts;

typedef struct {
    unsigned line;  /* 0 if the outline does not tell. */
    bool is_narrow; /* The release can only be in the few lines that lead there. */
} SourceWay;

SourceWay source_way_out(Arena *arena, const Statement *body, const WayFacts *facts);
