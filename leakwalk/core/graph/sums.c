#include "core/graph/sums.h"

#include "core/graph/kinds.h"

/* Frees `sums`, which is by origin. */
static Array *usage_of(const Graph *graph, Share *sums)
{
    Array *usage = NEW_ARRAY(Share);

    for (unsigned id = 0; id < graph->origins.count; id++) {
        const Origin *origin = TABLE_AT(Origin, graph->origins, id);

        if (!origin->is_ignored)
            usage_add(usage, origin->context, sums[id].bytes, sums[id].blocks);
    }
    arena_free(graph->arena, sums);
    return usage;
}

static Share *new_sums(const Graph *graph)
{
    return NEW_IN(graph->arena, Share, graph->origins.count);
}

static void add_block(const Graph *graph, Share *sums, NodeId charged, NodeId block)
{
    sums[graph->blocks[charged].origin].bytes += (Long)graph_size(graph, block);
    sums[graph->blocks[charged].origin].blocks++;
}

Array *graph_usage(const Graph *graph)
{
    Share *sums = new_sums(graph);

    for (NodeId block = 0; block < graph->block_count; block++)
        add_block(graph, sums, block, block);
    return usage_of(graph, sums);
}

/* All that can abandon the walk comes first, so that the profile gets every kind or none. */
void graph_add_leak_kinds(const Graph *graph, Profile *profile)
{
    Share *through = new_sums(graph);
    Share *sums[LEAK_KINDS];
    NodeId *tops = NULL;

    for (unsigned kind = 0; kind < LEAK_KINDS; kind++)
        sums[kind] = new_sums(graph);
    for (NodeId block = 0; block < graph->block_count; block++) {
        add_block(graph, sums[graph_leak_kind(graph, block)], block, block);
        if (graph->kind[block] == LEAK_INDIRECT && !graph_origin(graph, block)->is_ignored) {
            tops = tops ?: graph_chain_tops(graph);
            add_block(graph, through, tops[block], block);
        }
    }
    arena_free(graph->arena, tops);
    for (unsigned kind = 0; kind < LEAK_KINDS; kind++)
        profile->measures[MEASURE_FIRST_KIND + kind] = usage_of(graph, sums[kind]);
    profile->lost_through = usage_of(graph, through);
    profile_sum_leaks(profile);
}
