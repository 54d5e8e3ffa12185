#include "report/html/stack_table.h"

#include "report/html/folded_path.h"

typedef struct {
    const SourceFrame *frame;
    unsigned node;
} PathStep;

typedef struct {
    HashNode node; /* Keyed by context. */
    unsigned stack;
} KnownContext;

typedef struct {
    HashNode node;
    unsigned first, second, number;
} NumberedPair;

static bool pairs_differ(const void *first, const void *second)
{
    const NumberedPair *one = first;
    const NumberedPair *other = second;

    return one->first != other->first || one->second != other->second;
}

/* A pair that is new becomes a row of the two columns. */
static unsigned number_pair(HashTable *table, Column *firsts, unsigned first, Column *seconds,
                            unsigned second)
{
    NumberedPair wanted = {{(uintptr_t)first * 1000003 + second}, first, second, table->count};
    unsigned number = HASH_NODE_LIKE(NumberedPair, *table, wanted, pairs_differ)->number;

    if (number == wanted.number) {
        column_add(firsts, first);
        column_add(seconds, second);
    }
    return number;
}

static unsigned child_node(StackTable *table, unsigned parent, SourceFrame *frame)
{
    return number_pair(&table->nodes, table->node_parents, parent, table->node_frames,
                       frame_number(&table->frames, frame));
}

StackTable stack_table_in(json_object *data, const ProfilePair *pair)
{
    static SourceFrame top = NOTE_FRAME("all");
    json_object *nodes = json_add_object(data, "nodes");
    json_object *stacks = json_add_object(data, "stacks");
    StackTable table = {.frames = {json_add_array(data, "frames"), .pair = pair},
                        .node_parents = column_in(nodes, "parents"),
                        .node_frames = column_in(nodes, "frames"),
                        .blamed_nodes = column_in(stacks, "blamed"),
                        .folded_nodes = column_in(stacks, "folded"),
                        .whole_nodes = column_in(stacks, "whole"),
                        .latest_path = NEW_ARRAY(PathStep),
                        .latest_folded_path = NEW_ARRAY(PathStep)};

    child_node(&table, 0, &top);
    return table;
}

static GPtrArray *frames_of(StackTable *table, View view)
{
    GPtrArray *frames = g_ptr_array_sized_new(view_options.depth);

    site_number(&table->frames, view_frame(view));
    for (; view_frame(view); view = view_outer(view))
        g_ptr_array_add(frames, view_frame(view));
    return frames;
}

static unsigned node_of(StackTable *table, const GPtrArray *frames, Array *path)
{
    unsigned node = 0;

    for (size_t depth = 0; depth < frames->len; depth++) {
        SourceFrame *frame = frames->pdata[frames->len - 1 - depth];

        if (depth == path->count || ARRAY_AT(PathStep, path, depth)->frame != frame) {
            array_truncate(path, depth);
            array_add(path, &(PathStep){frame, child_node(table, node, frame)});
        }
        node = ARRAY_AT(PathStep, path, depth)->node;
    }
    return node;
}

static View view_past_allocator(ContextId context)
{
    View view = view_whole(context, ~0U);

    while (frame_has_role(view_frame(view), ROLE_ALLOCATOR) && view_frame(view_outer(view)))
        view = view_outer(view);
    return view_to_depth(view, view_options.depth);
}

unsigned stack_number(StackTable *table, ContextId context)
{
    const KnownContext *known = hash_find(&table->by_context, context);

    if (known)
        return known->stack;
    View blamed = view_for_lists(context);
    View whole = view_past_allocator(context);
    g_autoptr(GPtrArray) frames = frames_of(table, blamed);
    g_autoptr(GPtrArray) all_frames =
        whole.frames == blamed.frames && whole.next == blamed.next ? NULL : frames_of(table, whole);
    unsigned blamed_node = node_of(table, frames, table->latest_path);
    unsigned whole_node = all_frames ? node_of(table, all_frames, table->latest_path) : blamed_node;
    unsigned count = table->stacks.count;
    unsigned stack = number_pair(&table->stacks, table->blamed_nodes, blamed_node,
                                 table->whole_nodes, whole_node);

    if (stack == count)
        column_add(table->folded_nodes, path_fold_libraries(frames)
                                            ? node_of(table, frames, table->latest_folded_path)
                                            : blamed_node);
    return HASH_NODE(KnownContext, table->by_context, context)->stack = stack;
}

void stack_table_destroy(StackTable *table)
{
    frame_table_destroy(&table->frames);
    hash_destroy(&table->nodes);
    hash_destroy(&table->stacks);
    hash_destroy(&table->by_context);
    array_delete(table->latest_path);
    array_delete(table->latest_folded_path);
}
