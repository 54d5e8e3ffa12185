#include "report/types/verdicts.h"

#include "report/types/layout.h"

Verdicts verdicts_start(const Graph *graph)
{
    Arena *arena = graph->arena;

    return (Verdicts){graph, NEW_IN(arena, Type *, graph->block_count),
                      NEW_IN(arena, Standing, graph->block_count), NEW_ARRAY_IN(arena, NodeId),
                      .unsure = NEW_ARRAY_IN(arena, NodeId)};
}

void verdicts_restart(Verdicts *verdicts)
{
    for (NodeId block = 0; block < verdicts->graph->block_count; block++) {
        verdicts->types[block] = NULL;
        verdicts->standings[block] = (Standing){.least = verdicts->standings[block].least};
    }
    verdicts->has_retracted = false;
}

static void accept(Verdicts *verdicts, NodeId block, Claim claim)
{
    const Graph *graph = verdicts->graph;
    Standing *standing = &verdicts->standings[block];

    if (verdicts->types[block] != claim.type && graph_has_pointers(graph, block)) {
        array_add(claim.strength > CLAIM_LIKELY ? verdicts->sure : verdicts->unsure, &block);
        __builtin_prefetch(TABLE_AT(Edge, graph->edges, graph->first_edge[block]));
        __builtin_prefetch(TABLE_AT(uint32_t, graph->block_words, graph->first_edge[block]));
    }
    verdicts->types[block] = claim.type;
    standing->strength = MAX(standing->strength, claim.strength);
    standing->is_voted = false;
}

/* Even a block with no pointers may have voted. */
static void refuse_below(Verdicts *verdicts, NodeId block, Strength least)
{
    Standing *standing = &verdicts->standings[block];

    verdicts->has_retracted |= standing->strength > CLAIM_BYTES;
    verdicts->types[block] = NULL;
    *standing = (Standing){.least = least};
}

/* Whether `outer` says all that `inner` does, and more. */
static bool refines(Type *outer, const Type *inner)
{
    return layout_holds(outer, 0, inner);
}

void verdicts_weigh(Verdicts *verdicts, NodeId block, Claim claim)
{
    const Standing *standing = &verdicts->standings[block];
    Type *present = verdicts->types[block];

    if (claim.strength == NO_CLAIM || claim.strength < standing->least)
        return;
    if (present && claim.type && refines(present, claim.type)) {
        accept(verdicts, block, (Claim){present, claim.strength});
    } else if (claim.type && (!present || refines(claim.type, present))) {
        accept(verdicts, block, claim);
    } else if (claim.strength > standing->strength && claim.type) {
        refuse_below(verdicts, block, claim.strength);
        accept(verdicts, block, claim);
    } else if (claim.strength >= standing->strength) {
        refuse_below(verdicts, block, claim.strength + 1);
    }
}

NodeId verdicts_next(Verdicts *verdicts)
{
    Array *waiting = array_size(verdicts->sure) ? verdicts->sure : verdicts->unsure;
    const NodeId *last = array_last(waiting);
    NodeId block = last ? *last : NO_NODE;

    if (last)
        array_truncate(waiting, waiting->count - 1);
    return block;
}

void verdicts_finish(Verdicts *verdicts)
{
    arena_free(verdicts->graph->arena, verdicts->standings);
    array_delete(verdicts->sure);
    array_delete(verdicts->unsure);
}
