#include "output/why.h"

#include "blame/ranking.h"

typedef Bool (*ContextTest)(ContextId context, const HChar *text);

static XArray *blocks_where(const Blocks *blocks, ContextTest test, const HChar *text)
{
    enum { UNKNOWN, NO, YES };
    UChar *verdicts = NEW_ZEROED(UChar, all_sites.count);
    XArray *chosen = NEW_ARRAY(NodeId);

    for (NodeId node = 0; node < blocks->count; node++) {
        SiteId site = blocks->at[node].site;

        if (verdicts[site] == UNKNOWN)
            verdicts[site] = test(site_by_id(site)->context, text) ? YES : NO;
        if (verdicts[site] == YES)
            VG_(addToXA)(chosen, &node);
    }
    VG_(free)(verdicts);
    return chosen;
}

static Bool has_function(ContextId context, const HChar *pattern)
{
    View view = view_whole(context, view_options.depth);

    while (view_frame(view) && !frame_matches(view_frame(view), pattern))
        view = view_outer(view);
    return view_frame(view) != NULL;
}

XArray *blocks_of_function(const Blocks *blocks, const HChar *pattern)
{
    return blocks_where(blocks, has_function, pattern);
}

static Bool has_label(ContextId context, const HChar *label)
{
    return ranking_label(context) == label;
}

UInt why_lines(Printer print, Folding *chains, XArray *usage, UInt most)
{
    XArray *ranks = ranking_of(usage);
    UInt count = 0;

    for (; count < MIN(most, (UInt)array_size(ranks)); count++) {
        const Rank *rank = ARRAY_AT(Rank, ranks, count);

        if (rank->bytes <= 0)
            break;
        chains_explain(print, chains, blocks_where(&chains->graph->blocks, has_label, rank->label),
                       (ChainStyle){.most_chains = WHY_CHAINS_SHOWN});
        print("\n");
    }
    VG_(deleteXA)(ranks);
    return count;
}

/* Only the high bits of Valgrind's generator are any good. */
static ULong random_below(ULong limit, UInt *seed)
{
    ULong bits = 0;

    for (Int i = 0; i < 4; i++)
        bits = bits << 16 | VG_(random)(seed) >> 16;
    return bits % limit;
}

static Int ascending(const void *first, const void *second)
{
    return THREE_WAY(*(const ULong *)first, *(const ULong *)second);
}

Bool why_random(Printer print, Folding *chains, UInt picks, UInt seed)
{
    enum { MOST_CHAINS = 10 };
    const Graph *graph = chains->graph;
    ULong total = 0;

    for (NodeId block = 0; block < graph->blocks.count; block++)
        total += graph_size(graph, block);
    if (!total)
        return False;
    ULong *offsets = NEW_ZEROED(ULong, picks);
    for (UInt i = 0; i < picks; i++)
        offsets[i] = random_below(total, &seed);
    VG_(ssort)(offsets, picks, sizeof *offsets, ascending);

    XArray *picked = NEW_ARRAY(NodeId);
    ULong end = 0;
    for (NodeId block = 0, next = 0; next < picks; block++) {
        for (end += graph_size(graph, block); next < picks && offsets[next] < end; next++)
            VG_(addToXA)(picked, &block);
    }
    VG_(free)(offsets);
    chains_explain(print, chains, picked, (ChainStyle){MOST_CHAINS, .as_picks = True});
    return True;
}
