#include "record/track/refs/source_tree.h"

#include "core/base/text.h"
#include "core/blame/symbols.h"

static bool spots_differ(const void *first, const void *second)
{
    return !spots_are_neighbours(first, second) ||
           ((const Spot *)first)->line != ((const Spot *)second)->line;
}

/* With no symbol, a function is known by where its caller went. */
static uintptr_t function_of(const SourceFrame *frame, ContextId context)
{
    ContextId parent = context_by_id(context)->parent;

    if (frame->function)
        return (uintptr_t)frame->function;
    if (frame->left_by_tail_call || context_is_root(parent) ||
        (context_call(parent)->key.flags & CALL_LEFT))
        return frame->address;
    Addr entry = context_call(parent)->key.target;
    /* Code before the entry has been reached by a tail call. */
    return entry ? entry + (frame->address + 1 < entry) * 2 : frame->address;
}

static const Spot *add_call(Spots *spots, const Spot *caller, ContextId context)
{
    SourceFrame *const *frames = symbols_of_call(context_call(context));
    unsigned count = 0;

    while (frames[count])
        count++;
    while (count-- > 0) {
        SourceFrame *frame = frames[count];
        uintptr_t line = frame->file ? frame->line : frame->address;
        Spot wanted = {{(uintptr_t)caller * 31 + line},
                       caller,
                       caller->depth + 1,
                       function_of(frame, context),
                       line,
                       frame,
                       context,
                       count};

        caller = HASH_NODE_LIKE(Spot, spots->spots, wanted, spots_differ);
    }
    return caller;
}

static const Spot **known_spot(Spots *spots, ContextId context)
{
    return TABLE_REACH(const Spot *, spots->of_context, context);
}

const Spot *spot_of(Spots *spots, ContextId context)
{
    Array *unknown = NULL;

    spots->spots.arena = spots->of_context.arena = spots->arena;
    for (; !context_is_root(context) && !*known_spot(spots, context);
         context = context_by_id(context)->parent) {
        unknown = unknown ?: NEW_ARRAY(ContextId);
        array_add(unknown, &context);
    }
    const Spot *spot = context_is_root(context) ? &spots->root : *known_spot(spots, context);
    for (size_t i = array_size(unknown); i-- > 0;) {
        context = *ARRAY_AT(ContextId, unknown, i);
        spot = add_call(spots, spot, context);
        *known_spot(spots, context) = spot;
    }
    array_delete(unknown);
    return spot;
}

bool spot_is_in_shared_library(const Spot *spot)
{
    return spot->frame && spot->frame->object &&
           text_starts_with(text_file_name(spot->frame->object->path), "lib");
}

void spots_meet(const Spot **one, const Spot **other)
{
    while (!spots_are_neighbours(*one, *other)) {
        if ((*one)->depth >= (*other)->depth)
            *one = (*one)->caller;
        else
            *other = (*other)->caller;
    }
}
