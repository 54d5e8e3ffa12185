#include "output/why.h"

#include "blame/ranking.h"
#include "output/cycles.h"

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

void why_blocks(Printer print, Folding *chains, XArray *blocks, ChainStyle style)
{
    XArray *found = NEW_ARRAY(Chain);
    Share rest = chains_find(found, chains, blocks, style);

    for (Word i = 0; i < array_size(found); i++) {
        const Chain *chain = ARRAY_AT(Chain, found, i);

        chain_print(print, chain,
                    style.as_picks ? text_format("%'llu of %'ld picks in blocks", chain->held.count,
                                                 array_size(blocks))
                                   : NULL);
    }
    if (rest.blocks && style.as_picks)
        print("%'lld more picks on other chains\n", rest.blocks);
    else if (rest.blocks)
        print("%'lld B more in %'lld block%s on other chains\n", rest.bytes, rest.blocks,
              plural(rest.blocks));
    cycles_print(print, chains, blocks);
    chains_delete(found);
    VG_(deleteXA)(blocks);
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
        why_blocks(print, chains, blocks_where(&chains->graph->blocks, has_label, rank->label),
                   (ChainStyle){.most_chains = WHY_CHAINS_SHOWN});
        print("\n");
    }
    VG_(deleteXA)(ranks);
    return count;
}

XArray *why_find_chains(Folding *chains, UInt most_lines)
{
    enum { MOST_CHAINS = 10 }; /* A line may turn out to be a wrapper of many. */
    XArray *ranks = ranking_of(usage_measure(MEASURE_LIVE));
    XArray *found = NEW_ARRAY(Chain);

    for (Word i = 0; i < MIN((Word)most_lines, array_size(ranks)); i++) {
        XArray *blocks =
            blocks_where(&chains->graph->blocks, has_label, ARRAY_AT(Rank, ranks, i)->label);

        chains_find(found, chains, blocks, (ChainStyle){.most_chains = MOST_CHAINS});
        VG_(deleteXA)(blocks);
    }
    VG_(deleteXA)(ranks);
    return found;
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
    why_blocks(print, chains, picked, (ChainStyle){MOST_CHAINS, .as_picks = True});
    return True;
}
