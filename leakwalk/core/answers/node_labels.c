#include "core/answers/node_labels.h"

#include "core/answers/chain_text.h"
#include "core/blame/ranking.h"
#include "core/graph/typing.h"

const char *label_root(const Graph *graph, NodeId root, unsigned edge)
{
    Field field = edge == NO_EDGE ? (Field){0} : graph_field(graph, root, edge, true);
    ChainRoot word = graph_root_field(graph, root, edge, field);

    return chain_root_label(&word);
}

const char *label_origin(const Graph *graph, NodeId block)
{
    return origin_label(graph_type(graph, block).label, graph_origin(graph, block)->class,
                        ranking_label(graph_context(graph, block)));
}

void print_node(Output *out, const Graph *graph, NodeId node)
{
    if (graph_root(graph, node))
        print(out, "%s", label_root(graph, node, NO_EDGE));
    else
        print(out, "%s B at 0x%lX %s", text_number((Long)graph_size(graph, node)),
              graph->blocks[node].start, label_origin(graph, node));
}
