#include "core/answers/retainers.h"

#include "core/answers/node_labels.h"
#include "core/graph/folding.h"

typedef struct {
    ULong bytes;
    NodeId node;
} Retainer;

static int most_bytes_first(const void *first, const void *second)
{
    return THREE_WAY(((const Retainer *)second)->bytes, ((const Retainer *)first)->bytes);
}

static void keep_best(Array *best, unsigned most)
{
    array_sort(best, most_bytes_first);
    array_truncate(best, most);
}

static void offer(Array *best, unsigned most, Retainer retainer)
{
    if (retainer.bytes)
        array_add(best, &retainer);
    if (array_size(best) > 2 * (size_t)most + 64)
        keep_best(best, most);
}

static void print_row(Output *out, const Graph *graph, Retainer retainer, unsigned blocks)
{
    print(out, "%s by ", text_share_in_column(((Share){0, (Long)retainer.bytes, blocks})));
    print_node(out, graph, retainer.node);
    print(out, "\n");
}

static void print_roots(Output *out, const Graph *graph, const Retention *retention, unsigned most)
{
    Array *best = NEW_ARRAY_IN(graph->arena, Retainer);
    Share shared = {0};

    for (NodeId node = 0; node < graph->node_count; node++) {
        if (graph_root(graph, node)) {
            offer(best, most, (Retainer){retention->bytes[node], node});
        } else if (retention->dominator[node] == NO_NODE) {
            shared.bytes += (Long)retention->bytes[node];
            shared.blocks += retention->blocks[node];
        }
    }
    keep_best(best, most);
    print(out, array_size(best) || shared.blocks ? "Roots, by what they alone retain:\n"
                                                 : "No root holds any block.\n");
    for (size_t i = 0; i < array_size(best); i++) {
        Retainer root = *ARRAY_AT(Retainer, best, i);

        print_row(out, graph, root, retention->blocks[root.node]);
    }
    if (shared.blocks)
        print(out, "%s shared by several roots\n", text_share_in_column(shared));
    array_delete(best);
}

static unsigned blocks_besides(const Graph *graph, const Retention *retention, NodeId block)
{
    return retention->blocks[block]
               ? retention->blocks[block] - !graph_origin(graph, block)->is_ignored
               : 0;
}

/* Every node of a list retains nearly what the first does, so only the first is listed. */
static void print_blocks(Output *out, const Graph *graph, const Retention *retention, unsigned most)
{
    Array *best = NEW_ARRAY_IN(graph->arena, Retainer);
    Folding folding = folding_start(graph, retention->dominator);

    for (NodeId block = 0; block < graph->block_count; block++) {
        NodeId above = retention->dominator[block];

        if (blocks_besides(graph, retention, block) &&
            (above == NO_NODE ||
             folding_link_of(&folding, above) < folding_link_of(&folding, block)))
            offer(best, most,
                  (Retainer){retention->bytes[block] - graph_counted_size(graph, block), block});
    }
    keep_best(best, most);
    for (size_t i = 0; i < array_size(best); i++) {
        Retainer block = *ARRAY_AT(Retainer, best, i);

        if (i == 0)
            print(out, "Blocks, by what they retain besides themselves:\n");
        print_row(out, graph, block, blocks_besides(graph, retention, block.node));
    }
    folding_destroy(&folding);
    array_delete(best);
}

void retainers_print(Output *out, const Graph *graph, const Retention *retention, unsigned most)
{
    print_roots(out, graph, retention, most);
    print_blocks(out, graph, retention, most);
}
