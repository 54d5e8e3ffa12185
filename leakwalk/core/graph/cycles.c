/* A lost block that points at a definitely lost one must be in a cycle with it. The cycle is then
 * that block's chain of holders. */
#include "output/cycles.h"

#include "output/node_labels.h"

enum { MOST_SHAPES = 10, MOST_LINKS = 20 };

typedef struct {
    VgHashNode node; /* Keyed by the head, or by the shape once like cycles are merged. */
    NodeId last;     /* Points back at the head. */
    Bool is_wanted;
    ULong bytes, blocks, count;
} Cycle;

static Bool is_lost(const Graph *graph, NodeId block)
{
    return graph->kind[block] == LEAK_DEFINITE || graph->kind[block] == LEAK_INDIRECT;
}

static void add_cycles_closed_by(VgHashTable *cycles, const Graph *graph, NodeId block)
{
    for (UInt i = graph->first_edge[block]; i < graph->first_edge[block + 1]; i++) {
        NodeId head = EDGE_TARGET(graph_edge(graph, i));

        /* A block that points into itself, as a short std::string does, owns nothing by that. */
        if (graph->kind[head] == LEAK_DEFINITE && (head != block || head == graph_edge(graph, i)) &&
            !VG_(HT_lookup)(cycles, head)) {
            Cycle *cycle = NEW(Cycle);

            *cycle = (Cycle){.node.key = head, .last = block};
            VG_(HT_add_node)(cycles, cycle);
        }
    }
}

static void weigh(VgHashTable *cycles, const Graph *graph, const XArray *blocks)
{
    NodeId *top = graph_chain_tops(graph);
    Cycle *cycle;

    for (NodeId block = 0; block < graph->blocks.count; block++) {
        if (is_lost(graph, block) && (cycle = VG_(HT_lookup)(cycles, top[block]))) {
            cycle->bytes += graph_size(graph, block);
            cycle->blocks++;
        }
    }
    for (Word i = 0; i < array_size(blocks); i++) {
        if ((cycle = VG_(HT_lookup)(cycles, top[*ARRAY_AT(NodeId, blocks, i)])))
            cycle->is_wanted = True;
    }
    VG_(free)(top);
}

/* The same wherever the cycle is entered, and however long its runs of like blocks are. */
static UWord shape_of(Folding *chains, const Cycle *cycle)
{
    UInt next = folding_likeness(chains, cycle->node.key);
    UWord shape = 0;

    for (NodeId block = cycle->last; block != NO_NODE; block = chains->graph->holder[block]) {
        UWord likeness = folding_likeness(chains, block);

        if (likeness != next)
            shape += (likeness * 0x9e3779b1U) ^ (likeness * likeness << 7);
        next = likeness;
    }
    return shape ?: next;
}

static void print_links(Printer print, Folding *chains, NodeId last)
{
    XArray *path = NEW_ARRAY(NodeId);

    for (NodeId block = last; block != NO_NODE; block = chains->graph->holder[block])
        VG_(addToXA)(path, &block);
    Word left = array_size(path);
    for (UInt shown = 0; left > 0 && shown < MOST_LINKS; shown++) {
        NodeId first = *ARRAY_AT(NodeId, path, left - 1);
        Word run = 0;

        for (; left > 0 && folding_likeness(chains, *ARRAY_AT(NodeId, path, left - 1)) ==
                               folding_likeness(chains, first);
             left--)
            run++;
        print("  %s%s%'lu B %s\n", shown ? "-> " : "", run > 1 ? text_format("%'ld x ", run) : "",
              graph_size(chains->graph, first), label_origin(chains->graph, first));
    }
    print("  -> %sback to the first\n", left ? text_format("%'ld more, and ", left) : "");
    VG_(deleteXA)(path);
}

static Int most_bytes_first(const void *first, const void *second)
{
    return THREE_WAY((*(Cycle *const *)second)->bytes, (*(Cycle *const *)first)->bytes);
}

static VgHashTable *merge_by_shape(Folding *chains, VgHashTable *cycles)
{
    VgHashTable *shapes = VG_(HT_construct)("shapes");
    const Cycle *cycle;

    VG_(HT_ResetIter)(cycles);
    while ((cycle = VG_(HT_Next)(cycles))) {
        if (!cycle->is_wanted)
            continue;
        Cycle *shape = HASH_NODE(Cycle, shapes, shape_of(chains, cycle));
        if (!shape->count)
            shape->last = cycle->last;
        shape->bytes += cycle->bytes;
        shape->blocks += cycle->blocks;
        shape->count++;
    }
    return shapes;
}

void cycles_print(Printer print, Folding *chains, const XArray *blocks)
{
    const Graph *graph = chains->graph;
    VgHashTable *cycles = VG_(HT_construct)("cycles");
    UInt count;

    for (NodeId block = 0; block < graph->blocks.count; block++) {
        if (is_lost(graph, block))
            add_cycles_closed_by(cycles, graph, block);
    }
    if (VG_(HT_count_nodes)(cycles))
        weigh(cycles, graph, blocks);
    VgHashTable *shapes = merge_by_shape(chains, cycles);
    Cycle **sorted = (Cycle **)VG_(HT_to_array)(shapes, &count);
    VG_(ssort)(sorted, count, sizeof(Cycle *), most_bytes_first);

    for (UInt i = 0; i < MIN(count, MOST_SHAPES); i++) {
        print("%'llu B in %'llu block%s hang on %'llu lost cycle%s of\n", sorted[i]->bytes,
              sorted[i]->blocks, plural(sorted[i]->blocks), sorted[i]->count,
              plural(sorted[i]->count));
        print_links(print, chains, sorted[i]->last);
    }
    VG_(free)(sorted);
    VG_(HT_destruct)(shapes, VG_(free));
    VG_(HT_destruct)(cycles, VG_(free));
}
