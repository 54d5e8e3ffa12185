/* A lost block that points at a definitely lost one must be in a cycle with it. The cycle is then
 * that block's chain of holders. */
#include "core/graph/cycles.h"

#include "core/graph/typing.h"

enum { MOST_SHAPES = 10, MOST_LINKS = 20 };

typedef struct {
    HashNode node; /* Keyed by the head. */
    NodeId last;   /* Points back at the head. */
    Long bytes, blocks;
    bool was_given;
} Cycle;

static void add_cycles_closed_by(HashTable *cycles, const Graph *graph, NodeId block)
{
    for (unsigned i = graph->first_edge[block]; i < graph->first_edge[block + 1]; i++) {
        NodeId head = EDGE_TARGET(graph_edge(graph, i));

        /* A block that points into itself, as a short std::string does, owns nothing by that. */
        if (graph->kind[head] == LEAK_DEFINITE && (head != block || head == graph_edge(graph, i)) &&
            !hash_find(cycles, head))
            HASH_NODE(Cycle, *cycles, head)->last = block;
    }
}

Cycles cycles_find(Folding *chains)
{
    const Graph *graph = chains->graph;
    Cycles cycles = {chains, .by_head.arena = graph->arena};
    Cycle *cycle;

    for (NodeId block = 0; block < graph->block_count; block++) {
        if (leak_kind_is_lost(graph->kind[block]))
            add_cycles_closed_by(&cycles.by_head, graph, block);
    }
    if (!cycles.by_head.count)
        return cycles;
    cycles.tops = graph_chain_tops(graph);
    for (NodeId block = 0; block < graph->block_count; block++) {
        if (!graph_origin(graph, block)->is_ignored &&
            (cycle = hash_find(&cycles.by_head, cycles.tops[block]))) {
            cycle->bytes += (Long)graph_size(graph, block);
            cycle->blocks++;
        }
    }
    return cycles;
}

/* The same wherever the cycle is entered, and however long its runs of like blocks are. */
static uintptr_t shape_of(Folding *chains, const Cycle *cycle)
{
    unsigned next = folding_likeness(chains, cycle->node.key);
    uintptr_t shape = 0;

    for (NodeId block = cycle->last; block != NO_NODE; block = chains->graph->holder[block]) {
        unsigned likeness = folding_likeness(chains, block);
        ULong step = ((ULong)likeness << 32 | next) * 0x9e3779b97f4a7c15ULL;

        if (likeness != next)
            shape += (step ^ step >> 32) * 0xd6e8feb86659fd93ULL >> 32;
        next = likeness;
    }
    return shape ?: next;
}

uintptr_t cycles_shape_under(Cycles *cycles, NodeId block)
{
    const Cycle *cycle = cycles->tops ? hash_find(&cycles->by_head, cycles->tops[block]) : NULL;

    return cycle ? shape_of(cycles->chains, cycle) : 0;
}

static void note_store(const Graph *graph, ChainLink *link, NodeId from, NodeId to)
{
    ContextId store = graph_stored_in(graph, graph_best_edge(graph, from, to));

    if (!store)
        return;
    link->stores = link->stores ?: NEW_ARRAY_IN(graph->arena, Share);
    usage_add(link->stores, store, (Long)graph_size(graph, to), 1);
}

/* Its origin is that of its first block. */
static ChainLink describe_run(const Graph *graph, NodeId first)
{
    ChainLink link = {.size = graph_size(graph, first),
                      .class = graph_origin(graph, first)->class,
                      .type = graph_type(graph, first),
                      .usage = NEW_ARRAY_IN(graph->arena, Share)};

    usage_add(link.usage, graph_context(graph, first), (Long)link.size, 1);
    return link;
}

static LostCycle describe_cycle(Folding *chains, NodeId last)
{
    const Graph *graph = chains->graph;
    Array *path = NEW_ARRAY_IN(graph->arena, NodeId);
    LostCycle cycle = {.links = NEW_ARRAY_IN(graph->arena, ChainLink)};
    unsigned likeness = 0;

    for (NodeId block = last; block != NO_NODE; block = graph->holder[block])
        array_add(path, &block);
    for (cycle.more = array_size(path); cycle.more > 0; cycle.more--) {
        NodeId block = *ARRAY_AT(NodeId, path, cycle.more - 1);

        if (folding_likeness(chains, block) != likeness) {
            if (array_size(cycle.links) == MOST_LINKS)
                break;
            ChainLink run = describe_run(graph, block);
            array_add(cycle.links, &run);
            likeness = folding_likeness(chains, block);
        }
        ChainLink *link = array_last(cycle.links);
        link->size = link->size == graph_size(graph, block) ? link->size : 0;
        link->bytes += graph_size(graph, block);
        link->count++;
        if (graph->stores.count)
            note_store(graph, link, graph->holder[block] == NO_NODE ? last : graph->holder[block],
                       block);
        NodeId next = *ARRAY_AT(NodeId, path, (cycle.more > 1 ? cycle.more - 1 : path->count) - 1);
        if (graph_has_fields(graph) &&
            (cycle.more == 1 || folding_likeness(chains, next) != likeness))
            field_set_add(&link->onward,
                          graph_field(graph, block, graph_best_edge(graph, block, next), false));
    }
    array_delete(path);
    return cycle;
}

static int most_bytes_first(const void *first, const void *second)
{
    return THREE_WAY(((const LostCycle *)second)->hanging.bytes,
                     ((const LostCycle *)first)->hanging.bytes);
}

Array *cycles_under(Cycles *cycles, const Array *blocks)
{
    Arena *arena = cycles->by_head.arena;
    Array *shapes = NEW_ARRAY_IN(arena, LostCycle);
    HashTable shape_numbers = {.arena = arena};

    for (size_t i = 0; cycles->tops && i < array_size(blocks); i++) {
        Cycle *cycle = hash_find(&cycles->by_head, cycles->tops[*ARRAY_AT(NodeId, blocks, i)]);
        bool is_new;

        if (!cycle || cycle->was_given)
            continue;
        cycle->was_given = true;
        unsigned number = hash_number(&shape_numbers, shape_of(cycles->chains, cycle), &is_new);
        if (is_new) {
            LostCycle first = describe_cycle(cycles->chains, cycle->last);

            array_add(shapes, &first);
        }
        LostCycle *shape = ARRAY_AT(LostCycle, shapes, number);
        shape->hanging.bytes += cycle->bytes;
        shape->hanging.blocks += cycle->blocks;
        shape->count++;
    }
    hash_destroy(&shape_numbers);
    array_sort(shapes, most_bytes_first);
    array_truncate(shapes, MOST_SHAPES);
    return shapes;
}
