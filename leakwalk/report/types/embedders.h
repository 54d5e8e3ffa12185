/* Which records have a given type as a member, however deep. That is how a pointer to a list's node
 * or to a base names the record around it. */
#pragma once

#include "report/types/catalog.h"

enum { MOST_EMBEDDERS = 8 };

typedef struct {
    Type *records[MOST_EMBEDDERS];
    unsigned count;
    bool has_others; /* There are more, or a union, whose members may be allocated alone. */
} Embedders;

/* Gives each type its `uses`. Call it once, before the next. */
void embedders_index(const Catalog *catalog);

/* The records that can be of `size` bytes, and have `inner` at `offset`: those of `object`, or with
 * NULL all. If `inner` has no members, only those of just that size. O(1), after the first time. */
Embedders embedders_of(Type *inner, size_t offset, size_t size, const CodeObject *object);
