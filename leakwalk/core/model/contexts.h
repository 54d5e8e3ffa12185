/* Contexts: each distinct call stack, stored once, as a call and the context that it was made in.
 * A parent has a smaller id than its children, and an id is good until the process ends.
 *
 * Like interned text, the tables of objects, calls and contexts belong to the process and only
 * grow. Each profile has some of their rows, so the stacks of two profiles can be compared. */
#pragma once

#include "core/model/calls.h"

typedef unsigned ContextId;

enum {
    CONTEXT_UNKNOWN,  /* Not looked up yet. */
    CONTEXT_OVERFLOW, /* Looked up, but the tree had no room. */
    /* The roots, which hold no call. */
    CONTEXT_ROOT,     /* Of whole stacks. */
    CONTEXT_CUT,      /* Of stacks whose outer calls are not known. */
    CONTEXT_START_UP, /* Of memory that was there before the first instruction. */
    CONTEXT_CHUNK,    /* Of memory that another allocator hands out in pieces. */
    CONTEXT_FIRST_CALL,
};

typedef struct {
    ContextId parent;
    unsigned call;

    /* For the recorder's search. */
    ContextId latest_child; /* Tried first, and usually right. */
    ContextId next_sibling; /* In a ring, or 0 if the parent has too many children for one. */
} Context;

extern Table all_contexts;

/* Makes sure that the roots are there, and gives the id that the next context will have. */
ContextId contexts_end(void);

ContextId context_add(ContextId parent, unsigned call);

static inline Context *context_by_id(ContextId id)
{
    return TABLE_AT(Context, all_contexts, id);
}

static inline bool context_is_root(ContextId id)
{
    return id < CONTEXT_FIRST_CALL;
}

static inline const Call *context_call(ContextId id)
{
    return call_by_id(context_by_id(id)->call);
}

/* Whether it has two calls or more. */
static inline bool context_has_caller(ContextId context)
{
    return !context_is_root(context) && !context_is_root(context_by_id(context)->parent);
}
