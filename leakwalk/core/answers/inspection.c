#include "core/answers/inspection.h"

#include "core/answers/choices.h"
#include "core/answers/node_labels.h"
#include "core/blame/labels.h"
#include "core/blame/ranking.h"

static void print_pointer(Output *out, const Graph *graph, NodeId from, unsigned edge)
{
    Pointer pointer = graph_pointer(graph, from, edge);

    if (graph_root(graph, from)) {
        print(out, "  %s", label_root(graph, from, edge));
    } else {
        print(out, "  +%lu in ", pointer.address - graph->blocks[from].start);
        print_node(out, graph, from);
    }
    print(out, "%s\n", pointer.inside ? text_brief(" (to +%zu)", pointer.inside) : "");
}

void inspect_pointers_to(Output *out, const Graph *graph, Addr address)
{
    enum { MOST_SHOWN = 100 };
    NodeId block = choose_address(out, graph, address);
    Long found = 0;

    if (block == NO_NODE)
        return;
    print(out, "Pointers to ");
    print_node(out, graph, block);
    print(out, ":\n");
    for (NodeId from = graph->node_count; from-- > 0;) { /* Roots first. */
        for (unsigned edge = graph->first_edge[from]; edge < graph->first_edge[from + 1]; edge++) {
            if (EDGE_TARGET(graph_edge(graph, edge)) == block && found++ < MOST_SHOWN)
                print_pointer(out, graph, from, edge);
        }
    }
    if (found > MOST_SHOWN)
        print(out, "  and %s more\n", text_number(found - MOST_SHOWN));
    if (!found)
        print(out, "  none, in any root or live block\n");
}

void inspect_types(Output *out, const Graph *graph, unsigned most)
{
    const char **labels = NEW_IN(graph->arena, const char *, graph->origins.count);
    Ranking ranking = ranking_start();

    for (NodeId block = 0; block < graph->block_count; block++) {
        const char *class = graph_origin(graph, block)->class;
        const char **label = &labels[graph->blocks[block].origin];

        if (class && !graph_origin(graph, block)->is_ignored)
            ranking_add(&ranking, *label = *label ?: label_class(class),
                        (Share){0, (Long)graph_size(graph, block), 1});
    }
    Array *ranks = ranking_finish(&ranking);
    for (size_t i = 0; i < MIN(most, array_size(ranks)); i++) {
        const Rank *rank = ARRAY_AT(Rank, ranks, i);

        print(out, "%s of class %s\n",
              text_share_in_column(((Share){0, rank->bytes, rank->blocks})), rank->label);
    }
    if (!array_size(ranks))
        print(out, "No live block starts with a C++ object that has virtual functions and RTTI.\n");
    array_delete(ranks);
}
