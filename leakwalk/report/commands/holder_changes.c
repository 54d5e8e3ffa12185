/* Roots are matched by name, so a name must not hold what differs from one run to the next. */
#include "core/answers/node_labels.h"
#include "core/graph/dominators.h"
#include "report/commands/changes.h"

const char *holder_label(const Graph *graph, NodeId node)
{
    const Root *root = graph_root(graph, node);

    if (root->kind != ROOT_MAPPING || context_label(root->context))
        return label_root(graph, node, NO_EDGE);
    return root->context == CONTEXT_START_UP
               ? text_intern("memory mapped at start-up")
               : text_format("memory mapped by %s", ranking_label(root->context));
}

/* Every block is under one root, or shared, or held by nothing. */
static void add_graph(Ranking *ranking, const Graph *graph, Long sign)
{
    Retention retention = retention_compute(graph);
    Share shared = {0};
    Share unheld = {0};

    for (NodeId node = 0; node < graph->node_count; node++) {
        Share retained = {0, sign * (Long)retention.bytes[node], sign * retention.blocks[node]};

        if (graph_root(graph, node)) {
            if (retained.blocks)
                ranking_add(ranking, holder_label(graph, node), retained);
        } else if (graph->kind[node] >= LEAK_INDIRECT && !graph_origin(graph, node)->is_ignored) {
            unheld.bytes += sign * (Long)graph_size(graph, node);
            unheld.blocks += sign;
        } else if (retention.dominator[node] == NO_NODE) {
            shared.bytes += retained.bytes;
            shared.blocks += retained.blocks;
        }
    }
    ranking_add(ranking, text_intern("(several roots together)"), shared);
    ranking_add(ranking, text_intern("(nothing: lost blocks)"), unheld);
}

/* The recursion is one level deep. */
static void add_input(Ranking *ranking, Input *input, Long sign)
{
    if (input->is_at_snapshot)
        fail("a snapshot has no graph, so --by=holder needs whole files");
    for (size_t i = 0; i < array_size(input->parts); i++)
        add_input(ranking, *ARRAY_AT(Input *, input->parts, i), sign);
    if (input->parts)
        return;
    options_apply_to(&input->file.profile);
    add_graph(ranking, input_graph(input), sign);
    input_drop_graph(input);
}

static Long net_bytes(const Ranking *ranking)
{
    Long bytes = 0;

    for (size_t i = 0; i < array_size(ranking->ranks); i++)
        bytes += ARRAY_AT(Rank, ranking->ranks, i)->bytes;
    return bytes;
}

Array *holder_changes(Input *earlier, Input *later, Long *before, Long *after)
{
    Ranking ranking = ranking_start();

    add_input(&ranking, earlier, -1);
    *before = -net_bytes(&ranking);
    add_input(&ranking, later, 1);
    *after = *before + net_bytes(&ranking);
    return ranking_finish(&ranking);
}
