#include "output/chains.h"

#include "output/node_labels.h"
#include "walk/classes.h"

/* Some blocks of one link. */
typedef struct {
    LinkId link;
    ULong bytes, count;
    SizeT size; /* Of each, or 0 if they differ. */
    NodeId example;
    NodeId leads_to;          /* What the example holds, on the way to the blocks in question. */
    Bool branches;            /* Others are held too. */
    OSet *contexts;           /* Of the blocks. Only along the chain that is being described. */
    ContextId latest_context; /* Most blocks of a link share one. */
} Tally;

typedef struct {
    Folding *chains;
    const Graph *graph;
    const XArray *blocks;
    ChainStyle style;
    LinkId *shown_as; /* By link: the one that its chosen blocks are reported under. */
} Explainer;

/* The link on the chain to `last` that is like `link`, or NO_LINK. */
static LinkId like_link_on(const Folding *chains, LinkId last, LinkId link)
{
    UInt likeness = folding_link(chains, link)->likeness;

    while (last != NO_LINK && last != link &&
           (!likeness || folding_link(chains, last)->likeness != likeness))
        last = folding_link(chains, last)->parent;
    return last;
}

/* A container often points straight at its first or last element. Such a chain is the same as its
 * other elements' but for the links that it skips. */
static Bool is_short_cut(const Folding *chains, LinkId link, LinkId longer)
{
    if (like_link_on(chains, longer, link) != longer)
        return False;
    while (link != NO_LINK && like_link_on(chains, longer, link) != NO_LINK)
        link = folding_link(chains, link)->parent;
    return link == NO_LINK;
}

static Tally *count_node(const Explainer *explainer, Tally *tallies, LinkId link, NodeId node)
{
    SizeT size = graph_size(explainer->graph, node);
    Tally *tally = &tallies[link];

    if (!tally->count)
        *tally = (Tally){.link = link, .size = size, .example = node, .leads_to = NO_NODE};
    tally->size = tally->size == size ? size : 0;
    tally->bytes += size;
    tally->count++;
    return tally;
}

static void note_context(const Graph *graph, Tally *tally, NodeId node)
{
    if (graph_root(graph, node) || graph_context(graph, node) == tally->latest_context)
        return;
    tally->latest_context = graph_context(graph, node);
    if (!tally->contexts)
        tally->contexts = VG_(OSetWord_Create)(VG_(malloc), "contexts", VG_(free));
    if (!VG_(OSetWord_Contains)(tally->contexts, tally->latest_context))
        VG_(OSetWord_Insert)(tally->contexts, tally->latest_context);
}

static void tally_chain(const Explainer *explainer, LinkId group, NodeId held, Tally *tallies,
                        UChar *counted)
{
    const Graph *graph = explainer->graph;
    Bool is_short = folding_link_of(explainer->chains, held) != group;

    for (; held < graph->blocks.count && graph->holder[held] != NO_NODE;
         held = graph->holder[held]) {
        NodeId holder = graph->holder[held];
        LinkId link = folding_link_of(explainer->chains, holder);
        LinkId like = is_short ? like_link_on(explainer->chains, group, link) : NO_LINK;

        link = like != NO_LINK ? like : link;
        if (counted[holder]) {
            tallies[link].branches |= !is_short && tallies[link].leads_to != held;
            return;
        }
        counted[holder] = True;
        if (count_node(explainer, tallies, link, holder)->count == 1)
            tallies[link].leads_to = held;
        note_context(graph, &tallies[link], holder);
    }
}

/* Counts, by link, every node that holds one of a group's blocks, however indirectly. Short cuts
 * come last, so that the examples are of the full chain. */
static Tally *tally_holders(const Explainer *explainer, Tally *group)
{
    Tally *tallies = NEW_ZEROED(Tally, explainer->chains->links.count);
    UChar *counted = NEW_ZEROED(UChar, explainer->graph->node_count);

    for (Int short_cuts = 0; short_cuts < 2; short_cuts++) {
        for (Word i = 0; i < array_size(explainer->blocks); i++) {
            NodeId block = *ARRAY_AT(NodeId, explainer->blocks, i);
            LinkId link = folding_link_of(explainer->chains, block);

            if (explainer->shown_as[link] == group->link && (link != group->link) == short_cuts) {
                note_context(explainer->graph, group, block);
                tally_chain(explainer, group->link, block, tallies, counted);
            }
        }
    }
    VG_(free)(counted);
    return tallies;
}

/* One to the block's start, if there is one. */
static Pointer best_pointer(const Graph *graph, NodeId from, NodeId to)
{
    XArray *pointers = graph_pointers_between(graph, from, to);
    Pointer best = {0};

    for (Word i = array_size(pointers); i-- > 0;) {
        Pointer pointer = *ARRAY_AT(Pointer, pointers, i);

        if (best.value != graph->blocks.at[to].start || pointer.value == best.value)
            best = pointer;
    }
    VG_(deleteXA)(pointers);
    return best;
}

/* Takes the tally's contexts. */
static ChainLink describe_blocks(const Graph *graph, const Tally *tally)
{
    NodeId holder = graph->holder[tally->example];
    Addr start = graph->blocks.at[tally->example].start;
    ChainLink link = {.bytes = tally->bytes,
                      .count = tally->count,
                      .size = tally->size,
                      .class = class_of_block(start, graph_size(graph, tally->example)),
                      .contexts = NEW_ARRAY(ContextId),
                      .is_held_inside = holder != NO_NODE &&
                                        best_pointer(graph, holder, tally->example).value != start};

    VG_(OSetWord_ResetIter)(tally->contexts);
    for (UWord context; VG_(OSetWord_Next)(tally->contexts, &context);)
        VG_(addToXA)(link.contexts, &(ContextId){context});
    VG_(OSetWord_Destroy)(tally->contexts);
    return link;
}

static Bool leads_to_link(const Folding *chains, LinkId first, LinkId link)
{
    while (link != NO_LINK && link != first)
        link = folding_link(chains, link)->parent;
    return link == first;
}

static void add_holder(const Explainer *explainer, Chain *chain, const Tally *tally, LinkId last)
{
    const Graph *graph = explainer->graph;
    Addr word = best_pointer(graph, tally->example, tally->leads_to).address;
    const Root *root = graph_root(graph, tally->example);

    if (root) {
        chain->has_root = True;
        chain->root = describe_root(root, tally->branches ? 0 : word);
        return;
    }
    ChainLink link = describe_blocks(graph, tally);
    link.is_aside = !leads_to_link(explainer->chains, tally->link, last);
    link.has_offset = tally->count == 1 && !tally->branches;
    link.offset = word - graph->blocks.at[tally->example].start;
    VG_(addToXA)(chain->links, &link);
}

static Chain describe_group(const Explainer *explainer, Tally *group)
{
    Tally *holders = tally_holders(explainer, group);
    Chain chain = {.kind = explainer->graph->kind[group->example],
                   .held = describe_blocks(explainer->graph, group),
                   .links = NEW_ARRAY(ChainLink)};

    for (LinkId id = 0; id < explainer->chains->links.count; id++) {
        if (holders[id].count)
            add_holder(explainer, &chain, &holders[id], group->link);
    }
    VG_(free)(holders);
    return chain;
}

static Int most_bytes_first(const void *first, const void *second)
{
    const Tally *one = first;
    const Tally *other = second;

    return THREE_WAY(other->bytes, one->bytes) ?: THREE_WAY(other->count, one->count);
}

static Int most_picks_first(const void *first, const void *second)
{
    return THREE_WAY(((const Tally *)second)->count, ((const Tally *)first)->count);
}

/* Gives a tally for each link, largest first. */
static Tally *group_by_chain(Explainer *explainer)
{
    enum { MOST_ABSORBING = 64 };
    Folding *chains = explainer->chains;
    XACmpFn_t order = explainer->style.as_picks ? most_picks_first : most_bytes_first;

    for (Word i = 0; i < array_size(explainer->blocks); i++)
        folding_link_of(chains, *ARRAY_AT(NodeId, explainer->blocks, i));
    Tally *groups = NEW_ZEROED(Tally, chains->links.count);
    for (Word i = 0; i < array_size(explainer->blocks); i++) {
        NodeId block = *ARRAY_AT(NodeId, explainer->blocks, i);

        count_node(explainer, groups, folding_link_of(chains, block), block);
    }
    VG_(ssort)(groups, chains->links.count, sizeof *groups, order);

    explainer->shown_as = NEW_ZEROED(LinkId, chains->links.count);
    for (Tally *group = groups; group < groups + chains->links.count && group->count; group++) {
        Tally *larger = groups;

        while (larger < MIN(group, groups + MOST_ABSORBING) &&
               !(larger->count && is_short_cut(chains, group->link, larger->link)))
            larger++;
        explainer->shown_as[group->link] = group->link;
        if (larger < MIN(group, groups + MOST_ABSORBING)) {
            explainer->shown_as[group->link] = larger->link;
            larger->bytes += group->bytes;
            larger->count += group->count;
            *group = (Tally){0};
        }
    }
    VG_(ssort)(groups, chains->links.count, sizeof *groups, order);
    return groups;
}

Share chains_find(XArray *found, Folding *chains, const XArray *blocks, ChainStyle style)
{
    Explainer explainer = {chains, chains->graph, blocks, style, NULL};
    Tally *groups = group_by_chain(&explainer);
    Share rest = {0};

    for (UInt i = 0; i < chains->links.count && groups[i].count; i++) {
        if (i < style.most_chains) {
            Chain chain = describe_group(&explainer, &groups[i]);

            VG_(addToXA)(found, &chain);
        } else {
            rest.bytes += (Long)groups[i].bytes;
            rest.blocks += (Long)groups[i].count;
        }
    }
    VG_(free)(groups);
    VG_(free)(explainer.shown_as);
    return rest;
}
