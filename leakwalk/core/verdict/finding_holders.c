#include "core/verdict/finding_holders.h"

#include "core/answers/chain_text.h"
#include "core/answers/choices.h"
#include "core/answers/clues.h"
#include "core/blame/labels.h"
#include "core/blame/ranking.h"
#include "core/graph/chains.h"
#include "core/graph/clue_tally.h"
#include "core/model/pools.h"

/* An even sample of the blocks. One in a list or a tree is replaced by the block of its origin that
 * is nearest to the root, which has the same holders and a shorter chain. */
static Array *representatives(const Graph *graph, const Array *blocks)
{
    enum { MOST = 200 };
    Array *chosen = NEW_ARRAY_IN(graph->arena, NodeId);
    size_t stride = array_size(blocks) / MOST + 1;
    ULong steps = 0;

    for (size_t i = stride / 2; i < array_size(blocks) && steps <= graph->block_count + (1 << 16);
         i += stride) {
        NodeId highest = *ARRAY_AT(NodeId, blocks, i);

        for (NodeId at = highest; at < graph->block_count; at = graph->holder[at], steps++) {
            if (graph->blocks[at].origin == graph->blocks[highest].origin)
                highest = at;
        }
        array_add(chosen, &highest);
    }
    return chosen;
}

/* NULL if nothing is known of its type. */
static const char *type_of(const ChainLink *link)
{
    return link->type.label ?: link->class ? label_class(link->class) : NULL;
}

/* With no source, the function alone, since several objects' paths would fill the line. */
static const char *link_name(const ChainLink *link)
{
    SourceFrame *frame = view_frame(view_for_lists(ARRAY_AT(Share, link->usage, 0)->context));

    return type_of(link)
               ?: text_format("%s from %s", link->count == 1 ? "a block" : "blocks",
                              frame->file ? label_frame(frame) : label_function(frame));
}

static const ChainLink *link_at(const Chain *chain, size_t index)
{
    return index < array_size(chain->links) ? array_at(chain->links, index) : &chain->held;
}

/* Where several links have types, those without are mostly their containers' insides. */
static Array *holders_in(const Chain *chain)
{
    Array *holders = NEW_ARRAY(const char *);
    size_t count = array_size(chain->links);
    unsigned typed = 0;

    array_add(holders,
              &(const char *){chain->has_root ? chain_root_label(&chain->root)
                                              : text_intern("a pool alone: no root reaches them")});
    for (size_t i = 0; i <= count; i++)
        typed += !link_at(chain, i)->is_aside && type_of(link_at(chain, i));
    for (size_t i = 0; chain->has_root && i <= count; i++) {
        const ChainLink *link = link_at(chain, i);

        if (!link->is_aside && (type_of(link) || (typed < 2 && i < count)))
            array_add(holders, &(const char *){link_name(link)});
    }
    return holders;
}

/* A line that stores what it has just allocated says nothing new, so another's is preferred. */
static const char *telling_store(const Chain *chain)
{
    for (size_t i = array_size(chain->links) + 1; i-- > 0;) {
        const ChainLink *link = link_at(chain, i);
        const char *line = clues_stored_in(link->stores);

        if (line && line != ranking_label(ARRAY_AT(Share, link->usage, 0)->context))
            return line;
    }
    return clues_stored_in(chain->held.stores);
}

/* The largest chain gives the holders, unless it holds less than a third of the sample. */
static void add_holders(Finding *finding, ChainFinder *finder, const Array *blocks)
{
    const Graph *graph = finder->folding.graph;
    Array *chosen = representatives(graph, blocks);
    Array *chains = NEW_ARRAY_IN(graph->arena, Chain);
    Share rest = chains_find(chains, finder, chosen, (ChainStyle){.most_chains = 1});
    const Chain *chain = array_last(chains);

    if (chain && (chain->has_root || (chain->kind == LEAK_GARBAGE && pools_are_in_use)) &&
        chain->held.bytes >= (ULong)rest.bytes / 2) {
        finding->stored_in = telling_store(chain);
        finding->holders = holders_in(chain);
    }
}

static Array *clues_on(const Graph *graph, const Array *blocks, bool are_lost)
{
    ClueTally tally = clue_tally(graph);

    for (size_t i = 0; graph->notes.count && i < array_size(blocks); i++) {
        NodeId block = *ARRAY_AT(NodeId, blocks, i);

        if (leak_kind_is_lost(graph->kind[block]) == are_lost)
            clue_tally_add(&tally, block);
    }
    return clue_tally_finish(&tally, NULL);
}

void findings_add_holders(Array *findings, const Graph *graph)
{
    Array *wanting = NEW_ARRAY_IN(graph->arena, Finding *);
    /* A made-up usage that keeps the findings in their order. */
    Array *order = NEW_ARRAY_IN(graph->arena, Share);

    for (size_t i = 0; i < array_size(findings); i++) {
        Finding *finding = ARRAY_AT(Finding, findings, i);

        if (finding_can_have_holders(finding) ||
            (finding->kind == FINDING_LOST && graph->notes.count)) {
            array_add(wanting, &finding);
            usage_add(order, finding->amount.context, (Long)(array_size(findings) - i), 1);
        }
    }
    if (!array_size(wanting))
        return;
    const Array *choices = choose_lines(graph, order, array_size(wanting), 0);
    ChainFinder finder = chain_finder(graph);
    for (size_t i = 0; i < array_size(choices); i++) {
        Finding *finding = *ARRAY_AT(Finding *, wanting, i);
        Array *blocks = *ARRAY_AT(Array *, choices, i);

        finding->clues = clues_on(graph, blocks, finding->kind == FINDING_LOST);
        if (finding->kind != FINDING_LOST && (Long)array_size(blocks) > finding->amount.blocks / 2)
            add_holders(finding, &finder, blocks);
        array_delete(blocks);
    }
    chain_finder_destroy(&finder);
}
