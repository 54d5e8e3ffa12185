#include "core/answers/choices.h"

#include "core/blame/ranking.h"

static Array *new_choice(const Graph *graph)
{
    return NEW_ARRAY_IN(graph->arena, NodeId);
}

Array *choose_address(const Graph *graph, Addr address)
{
    NodeId block = graph_block_at(graph, address);
    Array *chosen = new_choice(graph);

    if (block != NO_NODE)
        array_add(chosen, &block);
    return chosen;
}

/* Adds each block to the array that `choice_of` has for its origin, if any. Frees `choice_of`. */
static void deal_blocks(const Graph *graph, Array **choice_of, Epoch since)
{
    for (NodeId block = 0; block < graph->block_count; block++) {
        if (choice_of[graph->blocks[block].origin] && !graph_origin(graph, block)->is_ignored &&
            graph_epoch(graph, block) >= since)
            array_add(choice_of[graph->blocks[block].origin], &block);
    }
    arena_free(graph->arena, choice_of);
}

static bool has_function(ContextId context, const char *pattern)
{
    View view = view_whole(context, ~0U);

    while (view_frame(view) && !frame_matches(view_frame(view), pattern))
        view = view_outer(view);
    return view_frame(view) != NULL;
}

Array *choose_function(const Graph *graph, const char *pattern, Epoch since)
{
    Array **choice_of = NEW_IN(graph->arena, Array *, graph->origins.count);
    Array *chosen = new_choice(graph);

    for (unsigned id = 0; id < graph->origins.count; id++) {
        if (has_function(TABLE_AT(Origin, graph->origins, id)->context, pattern))
            choice_of[id] = chosen;
    }
    deal_blocks(graph, choice_of, since);
    return chosen;
}

Array *choose_lines(const Graph *graph, const Array *usage, unsigned most, Epoch since)
{
    Array **choice_of = NEW_IN(graph->arena, Array *, graph->origins.count);
    Array *choices = NEW_ARRAY_IN(graph->arena, Array *);
    HashTable lines = {.arena = graph->arena};
    Array *ranks = ranking_of(usage);

    for (size_t i = 0; i < MIN(most, array_size(ranks)) && ARRAY_AT(Rank, ranks, i)->bytes > 0;
         i++) {
        hash_number(&lines, (uintptr_t)ARRAY_AT(Rank, ranks, i)->label, NULL);
        array_add(choices, &(Array *){new_choice(graph)});
    }
    array_delete(ranks);
    for (unsigned id = 0; id < graph->origins.count; id++) {
        uintptr_t line = (uintptr_t)ranking_label(TABLE_AT(Origin, graph->origins, id)->context);

        if (hash_find(&lines, line))
            choice_of[id] = *ARRAY_AT(Array *, choices, hash_number(&lines, line, NULL));
    }
    hash_destroy(&lines);
    deal_blocks(graph, choice_of, since);
    return choices;
}

/* A counter, scrambled: the same seed gives the same picks on every host. */
static ULong next_random(ULong *state)
{
    ULong bits = *state += 0x9e3779b97f4a7c15ULL;

    for (int round = 0; round < 2; round++)
        bits = (bits ^ bits >> 32) * 0xd6e8feb86659fd93ULL;
    return bits ^ bits >> 32;
}

static int ascending(const void *first, const void *second)
{
    return THREE_WAY(*(const ULong *)first, *(const ULong *)second);
}

Array *choose_at_random(const Graph *graph, unsigned picks, unsigned seed)
{
    Array *offsets = NEW_ARRAY_IN(graph->arena, ULong);
    Array *picked = new_choice(graph);
    ULong state = seed;
    ULong total = 0;
    ULong end = 0;

    for (NodeId block = 0; block < graph->block_count; block++)
        total += graph_counted_size(graph, block);
    while (total && array_size(offsets) < picks)
        array_add(offsets, &(ULong){next_random(&state) % total});
    array_sort(offsets, ascending);
    for (NodeId block = 0; picked->count < offsets->count; block++) {
        end += graph_counted_size(graph, block);
        while (picked->count < offsets->count && *ARRAY_AT(ULong, offsets, picked->count) < end)
            array_add(picked, &block);
    }
    array_delete(offsets);
    return picked;
}
