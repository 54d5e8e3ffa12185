#include "report/commands/v8_traces.h"

#include "core/blame/labels.h"
#include "core/blame/view.h"

typedef struct {
    HashNode label;
    SourceFrame *frame;
    unsigned number;
} Function;

typedef struct Trace {
    HashNode key;
    struct Trace *parent, *first_child, *next_sibling;
    unsigned id, function;
    Share live, allocated;
} Trace;

static unsigned function_of(V8Traces *traces, SourceFrame *frame)
{
    Function *function = HASH_NODE(Function, traces->functions, (uintptr_t)label_frame(frame));

    if (!function->frame) {
        function->frame = frame;
        function->number = traces->functions.count - 1;
    }
    return function->number;
}

static bool traces_differ(const void *wanted, const void *stored)
{
    const Trace *one = wanted;
    const Trace *other = stored;

    return one->parent != other->parent || one->function != other->function;
}

static Trace *child_of(V8Traces *traces, Trace *parent, SourceFrame *frame)
{
    Trace wanted = {.parent = parent, .function = function_of(traces, frame)};

    wanted.key.key = (uintptr_t)parent * 31 + wanted.function;
    Trace *child = HASH_NODE_LIKE(Trace, traces->traces, wanted, traces_differ);
    if (!child->id && parent) {
        child->next_sibling = parent->first_child;
        parent->first_child = child;
    }
    child->id = child->id ?: traces->traces.count;
    return child;
}

/* From the line that names the block. DevTools lists stacks by their tops, and in C++ nearly all
 * would have the same one. */
static Trace *trace_of(V8Traces *traces, ContextId context)
{
    g_autoptr(GPtrArray) frames = g_ptr_array_new();
    Trace *trace = HASH_AT(Trace, traces->traces, 0);

    for (View view = view_for_lists(context); view_frame(view); view = view_outer(view))
        g_ptr_array_add(frames, view_frame(view));
    for (unsigned i = frames->len; i-- > 0;)
        trace = child_of(traces, trace, frames->pdata[i]);
    return trace;
}

V8Traces v8_traces_find(const Graph *graph, const Array *allocated)
{
    static SourceFrame top = NOTE_FRAME("(root)");
    V8Traces traces = {NEW_IN(graph->arena, unsigned, graph->origins.count),
                       {.arena = graph->arena},
                       {.arena = graph->arena}};

    child_of(&traces, NULL, &top);
    for (NodeId block = 0; block < graph->block_count; block++) {
        unsigned *id = &traces.of_origin[graph->blocks[block].origin];

        if (graph_origin(graph, block)->is_ignored)
            continue;
        *id = *id ?: trace_of(&traces, graph_context(graph, block))->id;
        Share *live = &HASH_AT(Trace, traces.traces, *id - 1)->live;
        live->bytes += (Long)graph_size(graph, block);
        live->blocks++;
    }
    for (size_t i = 0; i < array_size(allocated); i++) {
        const Share *share = ARRAY_AT(Share, allocated, i);
        Trace *trace = trace_of(&traces, share->context);

        trace->allocated.bytes += share->bytes;
        trace->allocated.blocks += share->blocks;
    }
    return traces;
}

/* DevTools shows a place only for a script that it has loaded, so the name includes the line. */
void v8_traces_write_functions(Output *out, const V8Traces *traces, V8Strings *strings)
{
    for (unsigned i = 0; i < traces->functions.count; i++) {
        SourceFrame *frame = HASH_AT(Function, traces->functions, i)->frame;
        unsigned name = v8_string_shared(strings, label_frame(frame));
        unsigned path =
            frame->kind == SOURCE_NOTE ? 0 : v8_string_shared(strings, label_path(frame));

        print(out, "%s%u,%u,%u,0,%u,0\n", i ? "," : "", i, name, path, frame->line);
    }
}

/* DevTools hides a trace that allocated nothing, so a trace's total is never less than what is
 * live. */
void v8_traces_write_tree(Output *out, const V8Traces *traces)
{
    for (const Trace *trace = HASH_AT(Trace, traces->traces, 0); trace;) {
        print(out, "%u,%u,%lld,%lld,[", trace->id, trace->function,
              MAX(trace->allocated.blocks, trace->live.blocks),
              MAX(trace->allocated.bytes, trace->live.bytes));
        if (trace->first_child) {
            trace = trace->first_child;
            continue;
        }
        for (; trace && !trace->next_sibling; trace = trace->parent)
            print(out, "]");
        if (trace) {
            print(out, "],");
            trace = trace->next_sibling;
        }
    }
}
