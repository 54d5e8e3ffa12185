#include "core/answers/inspection.h"

#include "core/answers/chain_text.h"
#include "core/answers/node_labels.h"
#include "core/answers/why.h"
#include "core/blame/interpreters.h"
#include "core/blame/labels.h"
#include "core/blame/ranking.h"
#include "core/graph/typing.h"

static void print_pointer(Output *out, const Graph *graph, NodeId from, unsigned edge)
{
    Pointer pointer = graph_pointer(graph, from, edge);

    if (graph_root(graph, from)) {
        print(out, "  %s", label_root(graph, from, edge));
    } else {
        print(out, "  +%lu in ", pointer.address - graph->blocks[from].start);
        print_node(out, graph, from);
        print(out, "%s", field_remark(graph_field(graph, from, edge, true)));
    }
    print(out, "%s\n", pointer.inside ? text_brief(" (to +%zu)", pointer.inside) : "");
}

Referrers referrers_find(const Graph *graph, Addr address)
{
    enum { MOST_LISTED = 100 };
    Referrers found = {graph_block_at(graph, address), NEW_ARRAY_IN(graph->arena, Referrer), 0};

    for (NodeId from = graph->node_count; found.block != NO_NODE && from-- > 0;) {
        for (unsigned edge = graph->first_edge[from]; edge < graph->first_edge[from + 1]; edge++) {
            if (EDGE_TARGET(graph_edge(graph, edge)) == found.block && found.count++ < MOST_LISTED)
                array_add(found.referrers, &(Referrer){from, edge});
        }
    }
    return found;
}

void referrers_print(Output *out, const Graph *graph, Addr address)
{
    Referrers found = referrers_find(graph, address);

    if (found.block == NO_NODE) {
        why_print_nothing(out, &(Question){ABOUT_ADDRESS, .address = address});
        return;
    }
    print(out, "Pointers to ");
    print_node(out, graph, found.block);
    print(out, ":\n");
    for (size_t i = 0; i < array_size(found.referrers); i++)
        print_pointer(out, graph, ARRAY_AT(Referrer, found.referrers, i)->from,
                      ARRAY_AT(Referrer, found.referrers, i)->edge);
    if (found.count > array_size(found.referrers))
        print(out, "  and %s more\n",
              text_number((Long)(found.count - array_size(found.referrers))));
    if (!found.count)
        print(out, "  none, in any root or live block\n");
}

Array *types_find(const Graph *graph, Share *unknown)
{
    const char **classes = NEW_IN(graph->arena, const char *, graph->origins.count);
    Ranking ranking = ranking_start();

    *unknown = (Share){0};
    for (NodeId block = 0; block < graph->block_count; block++) {
        const Origin *origin = graph_origin(graph, block);
        const char **class = &classes[graph->blocks[block].origin];
        Share share = {0, (Long)graph_size(graph, block), 1};

        if (origin->is_ignored)
            continue;
        if (origin->class && !*class)
            *class = label_class(origin->class);
        const char *label = graph_type(graph, block).label ?: *class;
        if (label)
            ranking_add(&ranking, label, share);
        else
            *unknown = (Share){0, unknown->bytes + share.bytes, unknown->blocks + 1};
    }
    return ranking_finish(&ranking);
}

void types_print(Output *out, const Graph *graph, unsigned most)
{
    bool has_types = graph_has_types(graph);
    Share unknown;
    Array *ranks = types_find(graph, &unknown);
    Long all_bytes = unknown.bytes;

    for (size_t i = 0; i < array_size(ranks); i++) {
        const Rank *rank = ARRAY_AT(Rank, ranks, i);

        all_bytes += rank->bytes;
        if (i < most)
            print(out, "%s of %s %s\n",
                  text_share_in_column(((Share){0, rank->bytes, rank->blocks})),
                  has_types ? "type" : "class", rank->label);
    }
    if (has_types || (array_size(ranks) && interpreter_is_present()))
        print(out, "%s of no known type, out of %s B\n", text_share_in_column(unknown),
              text_number(all_bytes));
    else if (!array_size(ranks))
        print(out, "No live block starts with a C++ object that has virtual functions and RTTI.\n");
    array_delete(ranks);
}
