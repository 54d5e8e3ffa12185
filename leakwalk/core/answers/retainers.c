#include "output/retainers.h"

#include "output/node_labels.h"
#include "walk/folding.h"

typedef struct {
    ULong bytes;
    NodeId node;
} Retainer;

static Int most_bytes_first(const void *first, const void *second)
{
    return THREE_WAY(((const Retainer *)second)->bytes, ((const Retainer *)first)->bytes);
}

static void keep_best(XArray *best, UInt most)
{
    array_sort(best, most_bytes_first);
    VG_(dropTailXA)(best, MAX(array_size(best) - (Word)most, 0));
}

static void offer(XArray *best, UInt most, Retainer retainer)
{
    if (retainer.bytes)
        VG_(addToXA)(best, &retainer);
    if (array_size(best) > 2 * (Word)most + 64)
        keep_best(best, most);
}

static void print_roots(Printer print, const Graph *graph, const Retention *retention, UInt most)
{
    XArray *best = NEW_ARRAY(Retainer);
    ULong shared_bytes = 0;
    ULong shared_blocks = 0;

    for (NodeId node = 0; node < graph->node_count; node++) {
        if (graph_root(graph, node)) {
            offer(best, most, (Retainer){retention->bytes[node], node});
        } else if (retention->dominator[node] == NO_NODE) {
            shared_bytes += retention->bytes[node];
            shared_blocks += retention->blocks[node];
        }
    }
    keep_best(best, most);
    print(array_size(best) || shared_blocks ? "Roots, by what they alone retain:\n"
                                            : "No root holds any block.\n");
    for (Word i = 0; i < array_size(best); i++) {
        NodeId root = ARRAY_AT(Retainer, best, i)->node;

        print("%'14llu B in %'u block%s by %s\n", retention->bytes[root], retention->blocks[root],
              plural(retention->blocks[root]), label_node(graph, root));
    }
    if (shared_blocks)
        print("%'14llu B in %'llu block%s shared by several roots\n", shared_bytes, shared_blocks,
              plural(shared_blocks));
    VG_(deleteXA)(best);
}

/* Every node of a list retains nearly what the first does, so only the first is listed. */
static void print_blocks(Printer print, const Graph *graph, const Retention *retention, UInt most)
{
    XArray *best = NEW_ARRAY(Retainer);
    Folding folding = folding_start(graph, retention->dominator);

    for (NodeId block = 0; block < graph->blocks.count; block++) {
        NodeId above = retention->dominator[block];

        if (retention->blocks[block] > 1 &&
            (above == NO_NODE ||
             folding_link_of(&folding, above) < folding_link_of(&folding, block)))
            offer(best, most,
                  (Retainer){retention->bytes[block] - graph_size(graph, block), block});
    }
    keep_best(best, most);
    for (Word i = 0; i < array_size(best); i++) {
        const Retainer *retainer = ARRAY_AT(Retainer, best, i);
        UInt others = retention->blocks[retainer->node] - 1;

        if (i == 0)
            print("Blocks, by what they retain besides themselves:\n");
        print("%'14llu B in %'u block%s by %s\n", retainer->bytes, others, plural(others),
              label_node(graph, retainer->node));
    }
    folding_destroy(&folding);
    VG_(deleteXA)(best);
}

void retainers_print(Printer print, const Graph *graph, const Retention *retention, UInt most)
{
    print_roots(print, graph, retention, most);
    print_blocks(print, graph, retention, most);
}
