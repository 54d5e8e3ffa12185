#include "core/answers/pointer_names.h"

#include "core/blame/symbols.h"
#include "core/graph/inlining.h"

const PointerNamer *pointer_namer;

static bool has_line(const Call *call)
{
    SourceFrame *const *frames = symbols_of_call(call);

    while (*frames && !(*frames)->line)
        frames++;
    return call->object && call->address && *frames;
}

/* The holder's type is that of the first variable to get it as more than raw memory. */
static const char *field_name(ContextId holder, size_t offset)
{
    enum { MOST_CALLS = 3 };

    for (unsigned calls = 0; calls < MOST_CALLS && !context_is_root(holder); calls++) {
        const Call *call = context_call(holder);
        const char *name =
            has_line(call)
                ? pointer_namer->field(call->object, call->address - call->object->bias, offset)
                : NULL;

        if (name)
            return *name ? name : NULL;
        holder = context_by_id(holder)->parent;
    }
    return NULL;
}

const char *clue_pointer_name(const Clue *clue)
{
    const NoteEvidence *evidence = &clue->evidence;

    if (!pointer_namer || context_is_root(clue->context))
        return NULL;
    if (!context_is_root(evidence->holder))
        return field_name(evidence->holder, evidence->offset);
    if (clue->kind != NOTE_LEFT && clue->kind != NOTE_WENT_ON && clue->kind != NOTE_NOT_RELEASED)
        return NULL;
    const Call *since = context_is_root(evidence->since) ? NULL : context_call(evidence->since);

    return since && has_line(since)
               ? pointer_namer->variable(since->object, since->address - since->object->bias,
                                         inlined_apart(since, context_call(clue->context)))
               : NULL;
}
