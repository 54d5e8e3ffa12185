/* What a profile has in place of a history, if it comes from reading a process that nobody has
 * recorded. Its blocks then have no stacks. Each has a labelled context, for its type and its
 * holders, and its size is the usable one. */
#pragma once

#include "core/model/contexts.h"

/* Each byte of the resident size is in one. */
typedef enum {
    RESIDENT_BLOCKS,
    RESIDENT_FREE,     /* That the allocator keeps. */
    RESIDENT_OVERHEAD, /* Its headers and records. */
    RESIDENT_STACKS,
    RESIDENT_MAPPINGS, /* Other private memory of no file. */
    RESIDENT_OBJECTS,  /* Code and variables. */
    RESIDENT_FILES,
    RESIDENT_SHARED,
    RESIDENT_PARTS,
} ResidentPart;

/* How an allocator gets from the size that was asked for to the usable one. */
typedef enum { ROUNDING_NONE, ROUNDING_TO_CHUNKS, ROUNDING_TO_CLASSES, ROUNDINGS } Rounding;

typedef struct Inspection {
    bool is_of_core;
    const char *allocators; /* In words. */
    Rounding rounding;
    ULong resident[RESIDENT_PARTS];
    Array *caveats; /* Of const char *: sentences, interned and escaped. */
} Inspection;

/* The most by which a usable size exceeds the one that was asked for. */
size_t rounding_slack(Rounding rounding, size_t usable, unsigned word_bytes);

/* A context whose call is only a label. Both texts are interned and escaped, and the shape can be
 * NULL. The same arguments give the same context. */
ContextId context_labelled(ContextId parent, const char *label, const char *shape);

/* NULL for any other context. */
static inline const char *context_label(ContextId id)
{
    return context_is_root(id) ? NULL : context_call(id)->label;
}

static inline const char *context_shape(ContextId id)
{
    return context_is_root(id) ? NULL : context_call(id)->shape;
}
