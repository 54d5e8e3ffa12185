#include "core/graph/sink.h"

#include "core/base/progress.h"

void graph_send(const Graph *graph, GraphSink *sink)
{
    unsigned note = 0;

    sink->start(sink, graph->block_count, graph->word_bytes);
    for (NodeId node = 0; node < graph->node_count; node++) {
        progress("saving the graph", node, graph->node_count);
        if (graph_root(graph, node)) {
            sink->root(sink, graph_root(graph, node));
        } else {
            BlockFacts block = {graph->blocks[node].start, graph_size(graph, node),
                                *graph_origin(graph, node), graph_epoch(graph, node)};

            block.origin.huge_size = 0;
            sink->block(sink, &block);
            for (; graph_note(graph, node, note); note++)
                sink->note(sink, graph_note(graph, node, note));
        }
        for (unsigned edge = graph->first_edge[node]; edge < graph->first_edge[node + 1]; edge++) {
            Pointer pointer = graph_pointer(graph, node, edge);

            sink->pointer(sink, &pointer);
        }
    }
}
