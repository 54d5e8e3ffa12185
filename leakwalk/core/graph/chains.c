#include "core/graph/chains.h"

#include "core/base/progress.h"
#include "core/graph/clue_tally.h"
#include "core/graph/typing.h"
#include "core/model/python_classes.h"

/* Some blocks of one link. */
typedef struct Tally {
    HashNode node; /* Keyed by link, and for the blocks in question by verdict too. */
    ULong bytes, count;
    size_t size; /* Of each, or 0 if they differ. */
    NodeId example;
    NodeId leads_to;   /* What the example holds, on the way to the blocks in question. */
    bool branches;     /* Others are held too. */
    HashTable origins; /* Of OriginShare. Only along the chain that is being described. */
    HashTable stores;  /* The same, by who stored the pointers to them. */
    const struct Tally *shown_as; /* Of the blocks in question: the group that they are part of. */
    FieldSet onward, between;     /* As a ChainLink's. */
    Long unnamed_lead; /* Of Python's pointers from it: those with no name, less the others. */
} Tally;

typedef struct {
    HashNode node; /* Keyed by context. */
    Share share;
} OriginShare;

typedef struct {
    ChainFinder *finder;
    Folding *chains;
    const Graph *graph;
    const Array *blocks;
    Arena *results;
    HashTable groups; /* Of Tally. */
    Tally *latest_group;
    ClueTally clues; /* Of the chain that is being described. */
} Explainer;

/* As graph_best_edge for each block, which would be quadratic in the length of an array. */
static unsigned *find_holding_edges(const Graph *graph)
{
    unsigned *edges = NEW_UNSET(graph->arena, unsigned, graph->block_count);

    for (NodeId from = 0; from < graph->node_count; from++) {
        for (unsigned edge = graph->first_edge[from]; edge < graph->first_edge[from + 1]; edge++) {
            NodeId to = EDGE_TARGET(graph_edge(graph, edge));

            if (graph->holder[to] == from &&
                (edges[to] == NO_EDGE ||
                 (graph_inside(graph, edges[to]) && !graph_inside(graph, edge))))
                edges[to] = edge;
        }
    }
    return edges;
}

ChainFinder chain_finder(const Graph *graph)
{
    return (ChainFinder){
        folding_start(graph, graph->holder), NEW_IN(graph->arena, uint8_t, graph->node_count), 0,
        graph_has_fields(graph) || graph->stores.count ? find_holding_edges(graph) : NULL};
}

void chain_finder_destroy(ChainFinder *finder)
{
    arena_free(finder->folding.graph->arena, finder->counted_in);
    arena_free(finder->folding.graph->arena, finder->holding_edge);
    folding_destroy(&finder->folding);
}

/* The link on the chain to `last` that is like `link`, or NO_LINK. */
static LinkId like_link_on(const Folding *chains, LinkId last, LinkId link)
{
    unsigned likeness = folding_link(chains, link)->likeness;

    while (last != NO_LINK && last != link &&
           (!likeness || folding_link(chains, last)->likeness != likeness))
        last = folding_link(chains, last)->parent;
    return last;
}

/* A container often points straight at its first or last element. Such a chain is the same as its
 * other elements' but for the links that it skips. */
static bool is_short_cut(const Folding *chains, LinkId link, LinkId longer)
{
    if (like_link_on(chains, longer, link) != longer)
        return false;
    while (link != NO_LINK && like_link_on(chains, longer, link) != NO_LINK)
        link = folding_link(chains, link)->parent;
    return link == NO_LINK;
}

static void count_node(const Graph *graph, Tally *tally, NodeId node)
{
    size_t size = graph_size(graph, node);

    if (!tally->count++) {
        tally->size = size;
        tally->example = node;
        tally->origins.arena = tally->stores.arena = graph->arena;
    }
    tally->size = tally->size == size ? size : 0;
    tally->bytes += size;
}

static void add_share(HashTable *shares, ContextId context, size_t bytes)
{
    Share *share = &HASH_NODE(OriginShare, *shares, context)->share;

    *share = (Share){context, share->bytes + (Long)bytes, share->blocks + 1};
}

static void note_origin(Explainer *explainer, Tally *tally, NodeId node)
{
    const Graph *graph = explainer->graph;
    const unsigned *edges = explainer->finder->holding_edge;

    if (graph_root(graph, node))
        return;
    add_share(&tally->origins, graph_context(graph, node), graph_size(graph, node));
    if (edges && graph_stored_in(graph, edges[node]))
        add_share(&tally->stores, graph_stored_in(graph, edges[node]), graph_size(graph, node));
    clue_tally_add(&explainer->clues, node);
}

/* NULL if there are no shares. Empties the table. */
static Array *take_usage(HashTable *shares, Arena *arena)
{
    Array *usage = shares->count ? NEW_ARRAY_IN(arena, Share) : NULL;

    for (unsigned i = 0; i < shares->count; i++)
        array_add(usage, &HASH_AT(OriginShare, *shares, i)->share);
    hash_destroy(shares);
    return usage;
}

/* Blocks that are held never share a chain with those that are, or may be, lost. */
static LeakKind verdict_on(const Graph *graph, NodeId block)
{
    return leak_kind_is_lost(graph->kind[block]) ? LEAK_DEFINITE : graph->kind[block];
}

static Tally *group_of(Explainer *explainer, NodeId block)
{
    uintptr_t link = folding_link_of(explainer->chains, block);
    uintptr_t key = link * LEAK_KINDS + verdict_on(explainer->graph, block);

    if (!explainer->latest_group || explainer->latest_group->node.key != key)
        explainer->latest_group = HASH_NODE(Tally, explainer->groups, key);
    return explainer->latest_group;
}

static LinkId link_of_group(const Explainer *explainer, const Tally *group)
{
    return folding_link_of(explainer->chains, group->example);
}

/* Python's frames have stale pointers, which have no name and must not hide that of the rest. */
static void note_field(const ChainFinder *finder, Tally *tally, FieldSet *fields, NodeId held)
{
    const Graph *graph = finder->folding.graph;
    NodeId holder = graph->holder[held];

    if (!finder->holding_edge || !graph_has_fields(graph) || fields->is_unknown)
        return;

    Field field = graph_field(graph, holder, finder->holding_edge[held], false);
    bool is_pythons =
        !graph_root(graph, holder) && python_class_name(graph_origin(graph, holder)->class);

    if (is_pythons)
        tally->unnamed_lead += field.name ? -1 : 1;
    if (field.name || !is_pythons)
        field_set_add(fields, field);
}

static void tally_chain(Explainer *explainer, LinkId group, NodeId held, HashTable *tallies)
{
    const Graph *graph = explainer->graph;
    ChainFinder *finder = explainer->finder;
    bool is_short = folding_link_of(explainer->chains, held) != group;
    LinkId below = group;

    for (; held < graph->block_count && graph->holder[held] != NO_NODE;
         held = graph->holder[held]) {
        NodeId holder = graph->holder[held];
        LinkId link = folding_link_of(explainer->chains, holder);
        LinkId like = is_short ? like_link_on(explainer->chains, group, link) : NO_LINK;
        Tally *tally = HASH_NODE(Tally, *tallies, like != NO_LINK ? like : link);

        note_field(finder, tally, tally->node.key == below ? &tally->between : &tally->onward,
                   held);
        below = tally->node.key;
        if (finder->counted_in[holder] == finder->chain_number) {
            tally->branches |= !is_short && tally->leads_to != held;
            return;
        }
        finder->counted_in[holder] = finder->chain_number;
        if (!tally->count)
            tally->leads_to = held;
        count_node(graph, tally, holder);
        note_origin(explainer, tally, holder);
    }
}

/* Counts, by link, every node that holds one of a group's blocks, however indirectly. Short cuts
 * come last, so that the examples are of the full chain. */
static HashTable tally_holders(Explainer *explainer, Tally *group)
{
    ChainFinder *finder = explainer->finder;
    HashTable tallies = {.arena = explainer->graph->arena};

    if (++finder->chain_number == 0) {
        memset(finder->counted_in, 0, explainer->graph->node_count);
        finder->chain_number = 1;
    }
    for (int short_cuts = 0; short_cuts < 2; short_cuts++) {
        for (size_t i = 0; i < array_size(explainer->blocks); i++) {
            NodeId block = *ARRAY_AT(NodeId, explainer->blocks, i);
            const Tally *own = group_of(explainer, block);

            progress("following chains", i + 1, array_size(explainer->blocks));
            if (own->shown_as == group && (own != group) == short_cuts) {
                note_origin(explainer, group, block);
                tally_chain(explainer, link_of_group(explainer, group), block, &tallies);
            }
        }
    }
    return tallies;
}

static Pointer best_pointer(const Graph *graph, NodeId from, NodeId to)
{
    return graph_pointer(graph, from, graph_best_edge(graph, from, to));
}

static ChainLink describe_blocks(const Explainer *explainer, Tally *tally)
{
    const Graph *graph = explainer->graph;
    NodeId holder = graph->holder[tally->example];

    return (ChainLink){.bytes = tally->bytes,
                       .count = tally->count,
                       .size = tally->size,
                       .class = graph_origin(graph, tally->example)->class,
                       .type = graph_type(graph, tally->example),
                       .usage = take_usage(&tally->origins, explainer->results),
                       .stores = take_usage(&tally->stores, explainer->results),
                       .is_held_inside =
                           holder != NO_NODE && best_pointer(graph, holder, tally->example).inside};
}

static bool leads_to_link(const Folding *chains, LinkId first, LinkId link)
{
    while (link != NO_LINK && link != first)
        link = folding_link(chains, link)->parent;
    return link == first;
}

/* A container's buckets and nodes are one thing to the programmer. */
static bool are_one_container(const ChainLink *above, const ChainLink *link)
{
    return above && above->type.is_inside && link->type.is_inside &&
           (above->type.label == link->type.label || (above->type.is_plumbing && !link->is_aside));
}

static void add_link(Array *links, ChainLink link)
{
    ChainLink *above = array_last(links);

    if (!are_one_container(above, &link)) {
        array_add(links, &link);
        return;
    }
    array_add_many(above->usage, link.usage->elements, link.usage->count);
    above->size = above->size == link.size ? link.size : 0;
    above->bytes += link.bytes;
    above->count += link.count;
    above->has_offset = false;
    above->is_aside &= link.is_aside;
    if (above->type.label != link.type.label || link.onward.is_unknown ||
        (link.onward.count && !link.is_aside))
        above->onward = link.onward;
    above->type = link.type;
    above->class = link.class;
    array_delete(above->stores); /* A container's elements say more than its plumbing. */
    above->stores = link.stores;
    array_delete(link.usage);
}

static void set_root(const Graph *graph, Chain *chain, const Tally *tally, unsigned edge)
{
    Field field = edge == NO_EDGE ? field_set_common(&tally->onward)
                                  : graph_field(graph, tally->example, edge, true);

    chain->has_root = true;
    chain->root = graph_root_field(graph, tally->example, edge, field);
    chain->root_container = field.container;
}

static void add_holder(const Explainer *explainer, Chain *chain, Tally *tally, LinkId last)
{
    const Graph *graph = explainer->graph;
    unsigned edge = graph_best_edge(graph, tally->example, tally->leads_to);

    if (graph_root(graph, tally->example)) {
        set_root(graph, chain, tally, tally->branches ? NO_EDGE : edge);
        return;
    }
    if (tally->unnamed_lead > 0)
        tally->onward = tally->between = (FieldSet){0};
    ChainLink link = describe_blocks(explainer, tally);
    link.is_aside = !leads_to_link(explainer->chains, tally->node.key, last);
    link.has_offset = tally->count == 1 && !tally->branches;
    link.offset =
        graph_pointer(graph, tally->example, edge).address - graph->blocks[tally->example].start;
    if (link.has_offset) {
        field_set_add(&link.onward, graph_field(graph, tally->example, edge, !link.type.is_inside));
    } else if (tally->node.key == last) { /* The blocks in question hold each other. */
        link.onward = tally->between;
    } else {
        link.onward = tally->onward;
        link.between = tally->between;
    }
    add_link(chain->links, link);
}

/* An Array of pointers to the tallies that count anything. */
static Array *sorted_tallies(const HashTable *tallies, Comparison order)
{
    Array *sorted = NEW_ARRAY_IN(tallies->arena, Tally *);

    for (unsigned i = 0; i < tallies->count; i++) {
        if (HASH_AT(Tally, *tallies, i)->count)
            array_add(sorted, &tallies->nodes[i]);
    }
    array_sort(sorted, order);
    return sorted;
}

#define TALLY(element) (*(const Tally *const *)(element))

static int top_first(const void *first, const void *second)
{
    return THREE_WAY(TALLY(first)->node.key, TALLY(second)->node.key);
}

static int most_picks_first(const void *first, const void *second)
{
    return THREE_WAY(TALLY(second)->count, TALLY(first)->count);
}

static int most_bytes_first(const void *first, const void *second)
{
    return THREE_WAY(TALLY(second)->bytes, TALLY(first)->bytes) ?: most_picks_first(first, second);
}

static Chain describe_group(Explainer *explainer, Tally *group)
{
    explainer->clues = clue_tally(explainer->graph);
    HashTable tallies = tally_holders(explainer, group);
    Array *holders = sorted_tallies(&tallies, top_first);
    Chain chain = {.kind = explainer->graph->kind[group->example],
                   .held = describe_blocks(explainer, group),
                   .links = NEW_ARRAY_IN(explainer->results, ChainLink),
                   .clues = clue_tally_finish(&explainer->clues, explainer->results)};

    for (size_t i = 0; i < array_size(holders); i++)
        add_holder(explainer, &chain, *ARRAY_AT(Tally *, holders, i),
                   link_of_group(explainer, group));
    if (are_one_container(array_last(chain.links), &chain.held) &&
        !field_set_has_name(&((ChainLink *)array_last(chain.links))->onward))
        array_truncate(chain.links, chain.links->count - 1);
    array_delete(holders);
    hash_destroy(&tallies);
    return chain;
}

/* `groups` is largest first. One that is absorbed counts nothing afterwards. */
static void absorb_short_cuts(const Explainer *explainer, const Array *groups)
{
    enum { MOST_ABSORBING = 64 };

    for (size_t i = 0; i < array_size(groups); i++) {
        Tally *group = *ARRAY_AT(Tally *, groups, i);

        group->shown_as = group;
        for (size_t j = 0; j < MIN(i, MOST_ABSORBING) && group->count; j++) {
            Tally *larger = *ARRAY_AT(Tally *, groups, j);

            if (larger->count &&
                verdict_on(explainer->graph, group->example) ==
                    verdict_on(explainer->graph, larger->example) &&
                is_short_cut(explainer->chains, link_of_group(explainer, group),
                             link_of_group(explainer, larger))) {
                group->shown_as = larger;
                larger->size = larger->size == group->size ? group->size : 0;
                larger->bytes += group->bytes;
                larger->count += group->count;
                group->count = 0;
            }
        }
    }
}

static void note_chain(Explainer *explainer, const Tally *group, unsigned *chain_of, unsigned chain)
{
    for (size_t i = 0; chain_of && i < array_size(explainer->blocks); i++) {
        NodeId block = *ARRAY_AT(NodeId, explainer->blocks, i);

        if (group_of(explainer, block)->shown_as == group)
            chain_of[block] = chain;
    }
}

Share chains_find(Array *found, ChainFinder *finder, const Array *blocks, ChainStyle style)
{
    const Graph *graph = finder->folding.graph;
    Explainer explainer = {finder, &finder->folding, graph,
                           blocks, found->arena,     .groups.arena = graph->arena};
    Comparison order = style.as_picks ? most_picks_first : most_bytes_first;
    Share rest = {0};

    for (size_t i = 0; i < array_size(blocks); i++) {
        NodeId block = *ARRAY_AT(NodeId, blocks, i);

        progress("folding chains", i + 1, array_size(blocks));
        count_node(graph, group_of(&explainer, block), block);
    }
    Array *groups = sorted_tallies(&explainer.groups, order);
    absorb_short_cuts(&explainer, groups);
    array_delete(groups);

    groups = sorted_tallies(&explainer.groups, order);
    for (size_t i = 0; i < array_size(groups); i++) {
        Tally *group = *ARRAY_AT(Tally *, groups, i);

        if (i < style.most_chains) {
            Chain chain = describe_group(&explainer, group);

            note_chain(&explainer, group, style.chain_of, array_add(found, &chain));
        } else {
            rest.bytes += (Long)group->bytes;
            rest.blocks += (Long)group->count;
        }
    }
    array_delete(groups);
    hash_destroy(&explainer.groups);
    return rest;
}
