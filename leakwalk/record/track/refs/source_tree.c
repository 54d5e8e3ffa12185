#include "record/track/refs/source_tree.h"

#include "core/base/text.h"
#include "core/blame/symbols.h"

static bool nodes_differ(const void *first, const void *second)
{
    return !in_same_call(first, second) || !on_same_line(first, second);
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

static const SourceNode *add_call(SourceTree *tree, const SourceNode *caller, ContextId context)
{
    SourceFrame *const *frames = symbols_of_call(context_call(context));
    unsigned count = 0;

    while (frames[count])
        count++;
    while (count-- > 0) {
        SourceFrame *frame = frames[count];
        uintptr_t line = frame->file ? frame->line : frame->address;
        SourceNode wanted = {{(uintptr_t)caller * 31 + line},
                             caller,
                             caller->depth + 1,
                             .function = function_of(frame, context),
                             line,
                             frame,
                             context,
                             count};

        caller = HASH_NODE_LIKE(SourceNode, tree->tree, wanted, nodes_differ);
    }
    return caller;
}

static const SourceNode **known_node(SourceTree *tree, ContextId context)
{
    return TABLE_REACH(const SourceNode *, tree->of_context, context);
}

const SourceNode *source_node_of(SourceTree *tree, ContextId context)
{
    Array *unknown = NULL;

    tree->tree.arena = tree->of_context.arena = tree->arena;
    for (; !context_is_root(context) && !*known_node(tree, context);
         context = context_by_id(context)->parent) {
        unknown = unknown ?: NEW_ARRAY(ContextId);
        array_add(unknown, &context);
    }
    const SourceNode *source = context_is_root(context) ? &tree->root : *known_node(tree, context);
    for (size_t i = array_size(unknown); i-- > 0;) {
        context = *ARRAY_AT(ContextId, unknown, i);
        source = add_call(tree, source, context);
        *known_node(tree, context) = source;
    }
    array_delete(unknown);
    return source;
}

bool in_shared_library(const SourceNode *source)
{
    return source->frame && source->frame->object &&
           text_starts_with(text_file_name(source->frame->object->path), "lib");
}

const SourceNode *source_beside(const SourceNode *one, const SourceNode *other)
{
    while (!in_same_call(one, other)) {
        if (other->depth >= one->depth)
            other = other->caller;
        else
            one = one->caller;
    }
    return one;
}
