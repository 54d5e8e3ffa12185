#include "core/model/inspection.h"

/* glibc aligns a chunk, keeps a rest that is too small to split off, and maps a large one whole.
 * jemalloc has four classes for each doubling. */
size_t rounding_slack(Rounding rounding, size_t usable, unsigned word_bytes)
{
    enum { ALIGNMENT = 16, LEAST_MAPPED = 128 << 10, PAGE = 4096 };

    if (rounding == ROUNDING_TO_CHUNKS)
        return (usable < LEAST_MAPPED ? ALIGNMENT : PAGE) + 2 * word_bytes - 1;
    return rounding == ROUNDING_TO_CLASSES ? MAX(usable / 5, ALIGNMENT - 1) : 0;
}

typedef struct {
    HashNode node; /* Keyed by label. */
    const Call *call;
} LabelledCall;

typedef struct {
    HashNode node;
    ContextId parent, id;
} LabelledContext;

static bool parents_differ(const void *first, const void *second)
{
    return ((const LabelledContext *)first)->parent != ((const LabelledContext *)second)->parent;
}

ContextId context_labelled(ContextId parent, const char *label, const char *shape)
{
    static HashTable calls, contexts;
    LabelledCall *known = HASH_NODE(LabelledCall, calls, (uintptr_t)label);

    known->call = known->call ?: call_add((Call){.label = label, .shape = shape});

    LabelledContext wanted = {{known->call->id + (uintptr_t)parent * 1000003}, .parent = parent};
    LabelledContext *context = HASH_NODE_LIKE(LabelledContext, contexts, wanted, parents_differ);

    contexts_end();
    return context->id = context->id ?: context_add(parent, known->call->id);
}
