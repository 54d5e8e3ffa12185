#include "core/answers/retainers.h"

#include "core/answers/node_labels.h"
#include "core/graph/folding.h"

static int most_bytes_first(const void *first, const void *second)
{
    return THREE_WAY(((const Retainer *)second)->retained.bytes,
                     ((const Retainer *)first)->retained.bytes);
}

static void keep_best(Array *best, unsigned most)
{
    array_sort(best, most_bytes_first);
    array_truncate(best, most);
}

static void offer(Array *best, unsigned most, Retainer retainer)
{
    if (retainer.retained.bytes)
        array_add(best, &retainer);
    if (array_size(best) / 2 > (ULong)most + 32)
        keep_best(best, most);
}

static Retainer retainer_at(const Graph *graph, const Retention *retention, NodeId node)
{
    bool counts_itself = retention->blocks[node] && !graph_root(graph, node) &&
                         !graph_origin(graph, node)->is_ignored;

    return (Retainer){
        node,
        {0, (Long)(retention->bytes[node] - (counts_itself ? graph_size(graph, node) : 0)),
         retention->blocks[node] - counts_itself}};
}

/* Every node of a list retains nearly what the first does, so only the first is listed. */
Retainers retainers_find(const Graph *graph, const Retention *retention, unsigned most)
{
    Retainers found = {.roots = NEW_ARRAY_IN(graph->arena, Retainer),
                       .blocks = NEW_ARRAY_IN(graph->arena, Retainer)};
    Folding folding = folding_start(graph, retention->dominator);

    for (NodeId node = 0; node < graph->node_count; node++) {
        Retainer retainer = retainer_at(graph, retention, node);
        NodeId above = retention->dominator[node];

        if (graph_root(graph, node)) {
            offer(found.roots, most, retainer);
            continue;
        }
        if (graph->kind[node] == LEAK_POSSIBLE && !graph_origin(graph, node)->is_ignored) {
            found.doubtful.bytes += (Long)graph_size(graph, node);
            found.doubtful.blocks++;
        }
        if (above == NO_NODE) {
            found.shared.bytes += (Long)retention->bytes[node];
            found.shared.blocks += retention->blocks[node];
        }
        if (retainer.retained.blocks && (above == NO_NODE || folding_link_of(&folding, above) <
                                                                 folding_link_of(&folding, node)))
            offer(found.blocks, most, retainer);
    }
    keep_best(found.roots, most);
    keep_best(found.blocks, most);
    folding_destroy(&folding);
    return found;
}

static void print_rows(Output *out, const Graph *graph, const Array *retainers)
{
    for (size_t i = 0; i < array_size(retainers); i++) {
        const Retainer *retainer = ARRAY_AT(Retainer, retainers, i);

        print(out, "%s by ", text_share_in_column(retainer->retained));
        print_node(out, graph, retainer->node);
        print(out, "\n");
    }
}

void retainers_print(Output *out, const Graph *graph, const Retainers *retainers)
{
    print(out, array_size(retainers->roots) || retainers->shared.blocks
                   ? "Roots, by what they alone retain:\n"
                   : "No root holds any block.\n");
    print_rows(out, graph, retainers->roots);
    if (retainers->shared.blocks)
        print(out, "%s shared by several roots\n", text_share_in_column(retainers->shared));
    if (retainers->doubtful.blocks)
        print(out, "Doubtful: %s of what roots hold may be lost, with only stale pointers left.\n",
              text_share(retainers->doubtful));
    if (array_size(retainers->blocks))
        print(out, "Blocks, by what they retain besides themselves:\n");
    print_rows(out, graph, retainers->blocks);
}
