#include "core/graph/typing.h"

#include "core/blame/labels.h"

const char *graph_type_label(const Graph *graph, NodeId block)
{
    const char *type = graph->typing ? graph->typing->type_of(graph->typing, block) : NULL;
    const char *class = graph_origin(graph, block)->class;

    return type ?: class ? label_class(class) : NULL;
}

const char *graph_field_label(const Graph *graph, NodeId from, unsigned edge)
{
    return graph->typing ? graph->typing->field_of(graph->typing, from, edge) : NULL;
}
