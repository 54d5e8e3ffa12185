#include "core/answers/cycle_text.h"

#include "core/answers/node_labels.h"

enum { MOST_SHAPES = 10, MOST_LINKS = 20 };

static void print_links(Output *out, Folding *chains, NodeId last)
{
    const Graph *graph = chains->graph;
    Array *path = NEW_ARRAY_IN(graph->arena, NodeId);

    for (NodeId block = last; block != NO_NODE; block = graph->holder[block])
        array_add(path, &block);
    size_t left = array_size(path);
    for (unsigned shown = 0; left > 0 && shown < MOST_LINKS; shown++) {
        NodeId first = *ARRAY_AT(NodeId, path, left - 1);
        Long run = 0;

        for (; left > 0 && folding_likeness(chains, *ARRAY_AT(NodeId, path, left - 1)) ==
                               folding_likeness(chains, first);
             left--)
            run++;
        print(out, "  %s%s%s B %s\n", shown ? "-> " : "",
              run > 1 ? text_brief("%s x ", text_number(run)) : "",
              text_number((Long)graph_size(graph, first)), label_origin(graph, first));
    }
    print(out, "  -> %sback to the first\n",
          left ? text_brief("%s more, and ", text_number((Long)left)) : "");
    array_delete(path);
}

void cycles_print(Output *out, Cycles *cycles, const Array *blocks)
{
    Array *shapes = cycles_under(cycles, blocks);

    for (size_t i = 0; i < MIN(array_size(shapes), MOST_SHAPES); i++) {
        const CycleShape *shape = ARRAY_AT(CycleShape, shapes, i);

        print(out, "%s hang on %s lost cycle%s of\n", text_share(shape->hanging),
              text_number((Long)shape->count), plural(shape->count));
        print_links(out, cycles->chains, shape->last);
    }
    array_delete(shapes);
}
