/* What a walk says of each block. The first four kinds are memcheck's.
 *
 * A block is reachable if firm pointers lead to it from a root, and possibly lost if only other
 * paths do. Of the rest, one is indirectly lost if another lost block leads to it, and otherwise
 * definitely lost; in a cycle that nothing enters, that is the lowest block. What a collector will
 * free is garbage, and no leak. */
#pragma once

#include "core/base/types.h"

typedef enum { LEAK_REACHABLE, LEAK_POSSIBLE, LEAK_INDIRECT, LEAK_DEFINITE, LEAK_GARBAGE } LeakKind;
enum { MEMCHECK_KINDS = LEAK_GARBAGE, LEAK_KINDS };

typedef struct {
    const char *name;    /* In options, suppressions and the profile file. */
    const char *words;   /* In sentences: "blocks are ...". */
    const char *xml;     /* In memcheck's XML. */
    const char *event;   /* In execution trees. */
    const char *verdict; /* At the head of a chain. */
} LeakKindNames;

extern const LeakKindNames leak_kinds[LEAK_KINDS];

/* The names of memcheck's kinds, for text_to_set: a set has a bit for each LeakKind. */
const char *leak_kind_list(void);

static inline bool leak_kind_is_lost(LeakKind kind)
{
    return kind == LEAK_DEFINITE || kind == LEAK_INDIRECT;
}
