#include "core/answers/groups.h"

#include "core/answers/node_labels.h"
#include "core/base/progress.h"
#include "core/blame/labels.h"
#include "core/graph/folding.h"
#include "core/graph/shapes.h"
#include "core/model/inspection.h"
#include "core/model/shares.h"

/* Larger blocks are of one sort for each doubling, but for a size that fills much of that. */
enum { LARGEST_EXACT = 128, COMMON_SHARE = 4, FEWEST_COMMON = 16 };

/* A group whose blocks, and all that they hold, are less than this part of the heap is put directly
 * under the nearest larger one. A heap of any shape then has few groups. */
enum { LEAST_SHARE = 10000 };

typedef struct {
    HashNode node;
    ContextId context;
} KnownSort;

/* make_shared puts an object in one block with its count of references. */
const char *sort_of_class(const char *class)
{
    static const char prefix[] = "std::_Sp_counted_ptr_inplace<";
    const char *end =
        text_starts_with(class, prefix) ? strstr(class, ", std::allocator<void>") : NULL;

    if (!end)
        return label_class(class);
    class += sizeof prefix - 1;
    return text_format("shared %s", label_class(text_intern_part(class, end - class)));
}

static unsigned doubling_of(size_t size)
{
    return 63 - __builtin_clzll(size | 1);
}

static const char *name_of_sizes(size_t size, bool is_exact)
{
    static const char *const units[] = {"B", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB"};
    unsigned doubling = doubling_of(size);

    return is_exact ? text_format("%s-byte blocks", text_number((Long)size))
                    : text_format("blocks of %u to %u %s", 1U << doubling % 10, 2U << doubling % 10,
                                  units[doubling / 10]);
}

static ContextId sort_of(const char *class, const char *shape, size_t size, bool is_exact)
{
    static CachedTable by_name, by_size;
    KnownSort *sort = class || shape ? CACHED_NODE(KnownSort, by_name, (uintptr_t)(class ?: shape))
                                     : CACHED_NODE(KnownSort, by_size,
                                                   is_exact ? 2 * size : 2 * doubling_of(size) + 1);

    if (UNLIKELY(!sort->context))
        sort->context = context_labelled(
            CONTEXT_ROOT, class ? sort_of_class(class) : shape ?: name_of_sizes(size, is_exact),
            class ? NULL : shape);
    return sort->context;
}

ContextId sort_context(const char *class, const char *shape, size_t size)
{
    return sort_of(class, shape, size, size <= LARGEST_EXACT);
}

typedef struct {
    HashNode node;
    unsigned origin; /* Plus one. */
} KnownOrigin;

typedef struct {
    Graph *graph;
    CachedTable origins; /* By context, and whether its blocks are collectable. */
} Grouper;

static bool has_no_stack(const Graph *graph, NodeId block)
{
    return context_label(graph_context(graph, block));
}

static void set_context(Grouper *grouper, NodeId block, ContextId context)
{
    Graph *graph = grouper->graph;
    Origin origin = *graph_origin(graph, block);
    KnownOrigin own = {0};
    KnownOrigin *known = origin.huge_size
                             ? &own
                             : CACHED_NODE(KnownOrigin, grouper->origins,
                                           2 * (uintptr_t)context + origin.is_collectable);

    if (UNLIKELY(!known->origin)) {
        origin.context = context;
        TABLE_ADD(Origin, graph->origins, origin);
        known->origin = graph->origins.count;
    }
    graph->blocks[block].origin = known->origin - 1;
}

typedef struct {
    HashNode node; /* Keyed by size. */
    unsigned blocks;
} SizeCount;

static bool is_known_by_size(const Graph *graph, NodeId block)
{
    return graph_size(graph, block) > LARGEST_EXACT && !graph_origin(graph, block)->class &&
           has_no_stack(graph, block) && !context_shape(graph_context(graph, block));
}

static void refine_sorts(Grouper *grouper, const uint8_t *shapes)
{
    const Graph *graph = grouper->graph;
    CachedTable *sizes = NEW_IN(graph->arena, CachedTable, 1);
    unsigned by_doubling[64] = {0};
    const char *names[SHAPES];

    sizes->all.arena = graph->arena;
    for (Shape shape = 0; shape < SHAPES; shape++)
        names[shape] = shape_name(shape);
    for (NodeId block = 0; block < graph->block_count; block++) {
        if (shapes && shapes[block] && !graph_origin(graph, block)->class &&
            has_no_stack(graph, block)) {
            set_context(grouper, block, sort_context(NULL, names[shapes[block]], 0));
        } else if (is_known_by_size(graph, block)) {
            CACHED_NODE(SizeCount, *sizes, graph_size(graph, block))->blocks++;
            by_doubling[doubling_of(graph_size(graph, block))]++;
        }
    }
    for (NodeId block = 0; block < graph->block_count; block++) {
        size_t size = graph_size(graph, block);

        if (is_known_by_size(graph, block) &&
            CACHED_NODE(SizeCount, *sizes, size)->blocks >=
                MAX(by_doubling[doubling_of(size)] / COMMON_SHARE, FEWEST_COMMON))
            set_context(grouper, block, sort_of(NULL, NULL, size, true));
    }
    hash_destroy(&sizes->all);
}

typedef struct {
    ULong bytes;                 /* Of its blocks, and all that they hold. */
    ContextId context;           /* Of its blocks. */
    ContextId parent;            /* For those that they hold. */
    const char *prefix, *suffix; /* Of their labels. */
} Group;

static Group top_group(const Graph *graph, NodeId node, bool is_large)
{
    const Root *root = graph_root(graph, node);
    const char *name = !root      ? NULL
                       : is_large ? label_root(graph, node, NO_EDGE)
                       : root->object
                           ? text_format("small globals of %s",
                                         text_escaped(text_file_name(root->object->path), ""))
                           : text_intern("other small roots");
    const char *prefix = root ? "" : graph->kind[node] == LEAK_GARBAGE ? "unreferenced " : "lost ";

    return (Group){
        .parent = context_labelled(CONTEXT_ROOT, name ?: text_format("%sblocks", prefix), NULL),
        prefix,
        root ? text_format(" under %s", name) : ""};
}

static void name_groups(const Graph *graph, const Folding *folding, Group *groups, ULong least)
{
    for (LinkId id = 0; id < folding->links.count; id++) {
        const Link *link = folding_link(folding, id);
        bool is_large = groups[id].bytes >= least;
        Group *group = &groups[id];

        *group = link->parent == NO_LINK ? top_group(graph, link->example, is_large)
                                         : groups[link->parent];
        if (graph_root(graph, link->example) || !has_no_stack(graph, link->example))
            continue;

        const Call *sort = context_call(graph_context(graph, link->example));

        group->context = context_labelled(
            group->parent, text_format("%s%s%s", group->prefix, sort->label, group->suffix),
            sort->shape);
        group->parent = is_large ? group->context : group->parent;
    }
}

void groups_assign(Graph *graph, bool has_containers)
{
    Grouper *grouper = NEW_IN(graph->arena, Grouper, 1);
    uint8_t *shapes = has_containers ? shapes_find(graph) : NULL;

    *grouper = (Grouper){graph, .origins.all.arena = graph->arena};
    refine_sorts(grouper, shapes);
    arena_free(graph->arena, shapes);

    Folding folding = folding_start(graph, graph->holder);

    for (NodeId block = 0; block < graph->block_count; block++) {
        progress("grouping blocks", block, graph->block_count);
        folding_link_of(&folding, block);
    }

    Group *groups = NEW_IN(graph->arena, Group, folding.links.count);
    ULong total = 0;

    for (NodeId block = 0; block < graph->block_count; block++)
        groups[folding.link_of[block]].bytes += graph_size(graph, block);
    for (LinkId id = folding.links.count; id-- > 0;) {
        LinkId parent = folding_link(&folding, id)->parent;

        *(parent == NO_LINK ? &total : &groups[parent].bytes) += groups[id].bytes;
    }
    name_groups(graph, &folding, groups, total / LEAST_SHARE);
    for (NodeId block = 0; block < graph->block_count; block++) {
        if (has_no_stack(graph, block))
            set_context(grouper, block, groups[folding.link_of[block]].context);
    }
    arena_free(graph->arena, groups);
    folding_destroy(&folding);
}
