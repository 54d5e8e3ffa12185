#include "core/answers/why.h"

#include "core/answers/chain_text.h"
#include "core/answers/choices.h"
#include "core/answers/cycle_text.h"

enum { CHAINS_OF_A_LINE = 4, MOST_CHAINS = 10 };

static void explain(Output *out, ChainFinder *finder, Cycles *cycles, const Array *blocks,
                    ChainStyle style)
{
    Array *found = NEW_ARRAY_IN(blocks->arena, Chain);
    Share rest = chains_find(found, finder, blocks, style);

    for (size_t i = 0; i < array_size(found); i++) {
        const Chain *chain = ARRAY_AT(Chain, found, i);
        BriefText picks =
            brief_format("%s of %s picks in blocks", text_number((Long)chain->held.count),
                         text_number((Long)array_size(blocks)));

        chain_print(out, chain, style.as_picks ? picks.text : NULL);
    }
    if (rest.blocks && style.as_picks)
        print(out, "%s more picks on other chains\n", text_number(rest.blocks));
    else if (rest.blocks)
        print(out, "%s B more in %s block%s on other chains\n", text_number(rest.bytes),
              text_number(rest.blocks), plural(rest.blocks));
    cycles_print(out, cycles, blocks);
}

static void explain_once(Output *out, const Graph *graph, const Array *blocks, ChainStyle style)
{
    ChainFinder finder = chain_finder(graph);
    Cycles cycles = cycles_find(&finder.folding);

    explain(out, &finder, &cycles, blocks, style);
}

void why_address(Output *out, const Graph *graph, Addr address)
{
    NodeId block = choose_address(out, graph, address);
    Array *chosen = NEW_ARRAY_IN(graph->arena, NodeId);

    array_add(chosen, &block);
    if (block != NO_NODE)
        explain_once(out, graph, chosen, (ChainStyle){.most_chains = 1});
}

void why_function(Output *out, const Graph *graph, const char *pattern)
{
    const Array *chosen = choose_function(out, graph, pattern);

    if (chosen)
        explain_once(out, graph, chosen, (ChainStyle){.most_chains = MOST_CHAINS});
}

void why_random(Output *out, const Graph *graph, unsigned picks, unsigned seed)
{
    const Array *picked = choose_at_random(graph, picks, seed);

    if (array_size(picked))
        explain_once(out, graph, picked, (ChainStyle){MOST_CHAINS, .as_picks = true});
    else
        print(out, "Nothing is live.\n");
}

size_t why_lines(Output *out, const Graph *graph, const Array *usage, unsigned most, Epoch since)
{
    const Array *lines = choose_lines(graph, usage, most, since);
    ChainFinder finder = chain_finder(graph);
    Cycles cycles = cycles_find(&finder.folding);

    for (size_t i = 0; i < array_size(lines); i++) {
        Array *blocks = *ARRAY_AT(Array *, lines, i);

        explain(out, &finder, &cycles, blocks, (ChainStyle){.most_chains = CHAINS_OF_A_LINE});
        print(out, "\n");
        array_delete(blocks);
    }
    chain_finder_destroy(&finder);
    return array_size(lines);
}

/* A line gets many chains here, since it may turn out to be a wrapper. */
Array *why_find_chains(const Graph *graph, const Array *usage, unsigned most_lines, Arena *arena)
{
    const Array *lines = choose_lines(graph, usage, most_lines, 0);
    ChainFinder finder = chain_finder(graph);
    Array *found = NEW_ARRAY_IN(arena, Chain);

    for (size_t i = 0; i < array_size(lines); i++) {
        Array *blocks = *ARRAY_AT(Array *, lines, i);

        chains_find(found, &finder, blocks, (ChainStyle){.most_chains = MOST_CHAINS});
        array_delete(blocks);
    }
    chain_finder_destroy(&finder);
    return found;
}
