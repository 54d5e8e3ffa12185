#include "output/chains.h"

#include "output/cycles.h"
#include "output/node_labels.h"

/* Some blocks of one link. */
typedef struct {
    LinkId link;
    ULong bytes, count;
    SizeT size; /* Of each, or 0 if they differ. */
    NodeId example;
    NodeId leads_to; /* What the example holds, on the way to the blocks in question. */
    Bool branches;   /* Others are held too. */
} Tally;

typedef struct {
    Printer print;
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
    }
}

/* Counts, by link, every node that holds one of a group's blocks, however indirectly. Short cuts
 * come last, so that the examples are of the full chain. */
static Tally *tally_holders(const Explainer *explainer, LinkId group)
{
    Tally *tallies = NEW_ZEROED(Tally, explainer->chains->links.count);
    UChar *counted = NEW_ZEROED(UChar, explainer->graph->node_count);

    for (Int short_cuts = 0; short_cuts < 2; short_cuts++) {
        for (Word i = 0; i < array_size(explainer->blocks); i++) {
            NodeId block = *ARRAY_AT(NodeId, explainer->blocks, i);
            LinkId link = folding_link_of(explainer->chains, block);

            if (explainer->shown_as[link] == group && (link != group) == short_cuts)
                tally_chain(explainer, group, block, tallies, counted);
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

static const HChar *interior_mark(const Graph *graph, NodeId block)
{
    NodeId holder = graph->holder[block];
    Bool is_interior = holder != NO_NODE &&
                       best_pointer(graph, holder, block).value != graph->blocks.at[block].start;

    return is_interior ? " [by an interior pointer]" : "";
}

static void print_link(const Explainer *explainer, const Tally *tally, const HChar *arrow)
{
    const Graph *graph = explainer->graph;
    Addr word = best_pointer(graph, tally->example, tally->leads_to).address;
    const Root *root = graph_root(graph, tally->example);

    if (root) {
        explainer->print("  %s\n", label_root(root, tally->branches ? 0 : word));
        return;
    }
    explainer->print("  %s", arrow);
    if (tally->count == 1)
        explainer->print("%'llu B", tally->bytes);
    else if (tally->size)
        explainer->print("%'llu x %'lu B", tally->count, tally->size);
    else
        explainer->print("%'llu B in %'llu blocks", tally->bytes, tally->count);
    explainer->print(" %s", label_origin(graph, tally->example));
    if (tally->count == 1 && !tally->branches)
        explainer->print(", at +%lu", word - graph->blocks.at[tally->example].start);
    explainer->print("%s\n", interior_mark(graph, tally->example));
}

static Bool leads_to_link(const Folding *chains, LinkId first, LinkId link)
{
    while (link != NO_LINK && link != first)
        link = folding_link(chains, link)->parent;
    return link == first;
}

static void print_chain(const Explainer *explainer, LinkId link)
{
    Tally *holders = tally_holders(explainer, link);

    for (LinkId id = 0; id < explainer->chains->links.count; id++) {
        /* A link off the chain is one that the blocks above it alternate with. */
        if (holders[id].count)
            print_link(explainer, &holders[id],
                       !leads_to_link(explainer->chains, id, link)              ? "   among "
                       : folding_link(explainer->chains, id)->parent == NO_LINK ? "lost: "
                                                                                : "-> ");
    }
    VG_(free)(holders);
}

static void print_group(const Explainer *explainer, const Tally *group)
{
    static const HChar *const verdicts[] = {
        [LEAK_REACHABLE] = "held by",
        [LEAK_POSSIBLE] = "possibly lost, held by",
        [LEAK_INDIRECT] = "lost: no root reaches it",
        [LEAK_DEFINITE] = "lost: no root reaches it",
        [LEAK_GARBAGE] = "garbage that awaits collection",
    };
    const Graph *graph = explainer->graph;

    if (explainer->style.as_picks)
        explainer->print("%'llu of %'ld picks in blocks", group->count,
                         array_size(explainer->blocks));
    else
        explainer->print("%'llu B in %'llu block%s", group->bytes, group->count,
                         plural(group->count));
    explainer->print(" %s%s, %s\n", label_origin(graph, group->example),
                     interior_mark(graph, group->example), verdicts[graph->kind[group->example]]);
    print_chain(explainer, group->link);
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

void chains_explain(Printer print, Folding *chains, XArray *blocks, ChainStyle style)
{
    Explainer explainer = {print, chains, chains->graph, blocks, style, NULL};
    Tally *groups = group_by_chain(&explainer);
    Tally rest = {0};

    for (UInt i = 0; i < chains->links.count && groups[i].count; i++) {
        if (i < style.most_chains) {
            print_group(&explainer, &groups[i]);
        } else {
            rest.bytes += groups[i].bytes;
            rest.count += groups[i].count;
        }
    }
    if (rest.count && style.as_picks)
        print("%'llu more picks on other chains\n", rest.count);
    else if (rest.count)
        print("%'llu B more in %'llu block%s on other chains\n", rest.bytes, rest.count,
              plural(rest.count));
    cycles_print(print, chains, blocks);
    VG_(free)(groups);
    VG_(free)(explainer.shown_as);
    VG_(deleteXA)(blocks);
}
