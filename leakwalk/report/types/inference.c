/* A claim that loses may already have led to others. So the work is done in *rounds*: each starts
 * afresh, but refuses what lost in those before, and the last is one in which nothing lost. */
#include "report/types/inference.h"

#include "core/base/progress.h"
#include "report/types/embedders.h"
#include "report/types/fits.h"
#include "report/types/layout.h"
#include "report/types/variables.h"
#include "report/types/votes.h"

enum { MOST_ROUNDS = 8, MOST_VOTES = 8 };

typedef struct {
    const Graph *graph;
    Catalog *catalog;
    Claimer claimer;
    Verdicts verdicts;
    Type **classes; /* By origin. */
    HashTable uses; /* Of Use. */
    ULong followed;
} Inference;

/* Past the end of a vector lie pointers to what was taken out of it, and perhaps freed. */
typedef struct {
    HashNode node; /* Keyed by block. */
    size_t bytes;
} Use;

typedef struct {
    HashNode node; /* Keyed by the interned name. */
    Type *type;
    bool was_sought;
} KnownClass;

static Type **find_classes(const Graph *graph, Catalog *catalog)
{
    Type **classes = NEW_IN(graph->arena, Type *, graph->origins.count);
    g_auto(HashTable) known = {0};

    for (unsigned origin = 0; origin < graph->origins.count; origin++) {
        const char *name = TABLE_AT(Origin, graph->origins, origin)->class;
        KnownClass *class = HASH_NODE(KnownClass, known, (uintptr_t)name);

        if (name && !class->was_sought)
            class->type = catalog_class(catalog, name);
        class->was_sought = true;
        classes[origin] = class->type;
    }
    return classes;
}

/* A pointer to a member, to a base or back to a list's head tells nothing new of a block. */
static bool is_explained(const Verdicts *verdicts, const Slot *slot, const Pointer *pointer)
{
    Type *present = verdicts->types[pointer->target];
    Strength strength = verdicts->standings[pointer->target].strength;

    if (!present)
        return false;
    if (present == slot->pointee)
        return strength >= CLAIM_DECLARED;
    return strength > CLAIM_BYTES && (!slot->is_settled || slot->is_link) &&
           layout_holds(present, pointer->inside, slot->declared);
}

static void note_end(Inference *inference, NodeId from, unsigned edge, const Pointer *start)
{
    const Graph *graph = inference->graph;

    if (edge + 1 == graph->first_edge[from + 1] || !graph_has_pointers(graph, start->target))
        return;
    Pointer end = graph_pointer(graph, from, edge + 1);
    if (end.target == start->target && end.address == start->address + graph->word_bytes)
        HASH_NODE(Use, inference->uses, start->target)->bytes = end.inside;
}

static void follow(Inference *inference, const Slot *slot, const Pointer *pointer,
                   const CodeObject *object, Strength most)
{
    Verdicts *verdicts = &inference->verdicts;
    NodeId block = pointer->target;

    /* Only what starts with the class can be said of a block that has one. */
    if (!slot->pointee || is_explained(verdicts, slot, pointer) ||
        (graph_origin(inference->graph, block)->class && !verdicts->types[block]))
        return;
    Claim claim = claim_of(&inference->claimer, slot, pointer, object);
    verdicts_weigh(verdicts, block, (Claim){claim.type, MIN(claim.strength, most)});
}

static const CodeObject *object_of(const Type *type)
{
    while (!type->object && type->target)
        type = type->target;
    return type->object;
}

/* All that is known of a target misses the cache, so start on each part at once. */
static void fetch_targets(const Inference *inference, NodeId block)
{
    enum { MOST_TARGETS = 8 };
    const Graph *graph = inference->graph;
    unsigned first = graph->first_edge[block];

    for (unsigned i = first; i < MIN(graph->first_edge[block + 1], first + MOST_TARGETS); i++) {
        NodeId target = EDGE_TARGET(graph_edge(graph, i));

        __builtin_prefetch(&graph->blocks[target]);
        __builtin_prefetch(&graph->first_edge[target]);
        __builtin_prefetch(&inference->verdicts.types[target]);
        __builtin_prefetch(&inference->verdicts.standings[target]);
    }
}

/* A list's last node points at its owner, which only a walk from there can tell from a node. */
static void follow_block(Inference *inference, NodeId block)
{
    const Graph *graph = inference->graph;
    Type *type = inference->verdicts.types[block];
    bool is_voted = inference->verdicts.standings[block].is_voted;
    const Use *use = hash_find(&inference->uses, block);
    size_t used = MIN(use ? use->bytes : SIZE_MAX, type ? size_in_use(graph, block, type) : 0);

    for (unsigned edge = graph->first_edge[block]; type && edge < graph->first_edge[block + 1];
         edge++) {
        Pointer pointer = graph_pointer(graph, block, edge);
        size_t offset = pointer.address - graph->blocks[block].start;
        Slot slot = layout_slot(type, offset);

        inference->followed++;
        progress("following types", MIN(inference->followed, graph->edges.count),
                 graph->edges.count);
        if (offset + graph->word_bytes > used || (is_voted && slot.is_settled && slot.is_link))
            continue;
        if (slot.has_end)
            note_end(inference, block, edge, &pointer);
        follow(inference, &slot, &pointer, object_of(type), CLAIM_DECLARED);
    }
}

/* A local is more often stale than a global. */
static void follow_root(Inference *inference, NodeId node)
{
    const Graph *graph = inference->graph;
    const Root *root = graph_root(graph, node);

    for (unsigned edge = graph->first_edge[node]; edge < graph->first_edge[node + 1]; edge++) {
        Pointer pointer = graph_pointer(graph, node, edge);
        Variable variable = variable_at(inference->catalog, root, pointer.address);

        if (variable.type) {
            Slot slot = layout_slot(variable.type, pointer.address - variable.start);

            if (slot.has_end)
                note_end(inference, node, edge, &pointer);
            follow(inference, &slot, &pointer, variables_object(root),
                   root->kind == ROOT_GLOBAL ? CLAIM_DECLARED : CLAIM_LIKELY);
        }
    }
}

static void follow_all(Inference *inference)
{
    for (NodeId block; (block = verdicts_next(&inference->verdicts)) != NO_NODE;) {
        fetch_targets(inference, block);
        follow_block(inference, block);
    }
}

static void run_round(Inference *inference, Votes *votes)
{
    const Graph *graph = inference->graph;

    verdicts_restart(&inference->verdicts);
    inference->claimer.has_retracted = false;
    inference->followed = 0;
    for (NodeId block = 0; block < graph->block_count; block++) {
        Type *class = inference->classes[graph->blocks[block].origin];

        if (class && class->size <= graph_size(graph, block))
            verdicts_weigh(&inference->verdicts, block, (Claim){class, CLAIM_CLASS});
    }
    for (NodeId node = graph->block_count; node < graph->node_count; node++)
        follow_root(inference, node);
    follow_all(inference);
    /* Blocks that have no stacks have nothing in common that would give them one type. */
    for (unsigned vote = 0; vote < MOST_VOTES && !graph->rounding && votes_hold(votes); vote++)
        follow_all(inference);
}

Type **infer_types(const Graph *graph, Catalog *catalog)
{
    Inference inference = {graph,
                           catalog,
                           {.graph = graph},
                           verdicts_start(graph),
                           find_classes(graph, catalog),
                           .uses.arena = graph->arena};
    Votes votes = graph->rounding ? (Votes){0} : votes_start(&inference.verdicts);
    unsigned rounds = 0;

    embedders_index(catalog);
    do
        run_round(&inference, &votes);
    while ((inference.verdicts.has_retracted || inference.claimer.has_retracted) &&
           ++rounds < MOST_ROUNDS);
    hash_destroy(&inference.uses);
    votes_finish(&votes);
    verdicts_finish(&inference.verdicts);
    return inference.verdicts.types;
}
