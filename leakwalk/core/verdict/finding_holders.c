#include "core/verdict/finding_holders.h"

#include "core/answers/chain_text.h"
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

static Array *clues_on(const Graph *graph, const Array *blocks)
{
    ClueTally tally = clue_tally(graph);

    for (size_t i = 0; graph->notes.count && i < array_size(blocks); i++)
        clue_tally_add(&tally, *ARRAY_AT(NodeId, blocks, i));
    return clue_tally_finish(&tally, NULL);
}

/* An Array of NodeId, in the graph's arena. */
static Array *blocks_of(const Finding *finding, const Graph *graph, Long *bytes)
{
    bool *is_findings = finding_mark_stacks(finding, graph->arena);
    bool *is_chosen = NEW_IN(graph->arena, bool, graph->origins.count);
    Array *blocks = NEW_ARRAY_IN(graph->arena, NodeId);

    for (unsigned id = 0; id < graph->origins.count; id++) {
        const Origin *origin = TABLE_AT(Origin, graph->origins, id);

        is_chosen[id] = is_findings[origin->context] && !origin->is_ignored;
    }
    for (NodeId block = 0; block < graph->block_count; block++) {
        if (is_chosen[graph->blocks[block].origin] &&
            leak_kind_is_lost(graph->kind[block]) == (finding->kind == FINDING_LOST)) {
            array_add(blocks, &block);
            *bytes += (Long)graph_size(graph, block);
        }
    }
    arena_free(graph->arena, is_chosen);
    arena_free(graph->arena, is_findings);
    return blocks;
}

void findings_add_holders(Array *findings, const Graph *graph)
{
    ChainFinder finder = {0};

    for (size_t i = 0; i < array_size(findings); i++) {
        Finding *finding = ARRAY_AT(Finding, findings, i);
        Long bytes = 0;

        if (finding->kind == FINDING_LOST ? finding->is_rest || !graph->notes.count
                                          : finding->holders || !finding_can_have_holders(finding))
            continue;
        Array *blocks = blocks_of(finding, graph, &bytes);

        if (!finding->clues && (finding->kind == FINDING_LOST || bytes > finding->amount.bytes / 2))
            finding->clues = clues_on(graph, blocks);
        if (finding->kind != FINDING_LOST && bytes > finding->amount.bytes / 2) {
            finder = finder.counted_in ? finder : chain_finder(graph);
            add_holders(finding, &finder, blocks);
        }
        array_delete(blocks);
    }
    if (finder.counted_in)
        chain_finder_destroy(&finder);
}

static Array *copy_of(const Array *array)
{
    return array ? array_copy(array) : NULL;
}

void findings_recall_holders(Array *findings, const Array *notes)
{
    for (size_t i = 0; notes && i < array_size(findings); i++) {
        Finding *finding = ARRAY_AT(Finding, findings, i);

        if (finding->holders || !finding_can_have_holders(finding))
            continue;
        bool *is_findings = finding_mark_stacks(finding, NULL);

        for (size_t at = array_size(notes); at-- > 0 && !finding->holders;) {
            const HolderNote *note = ARRAY_AT(HolderNote, notes, at);

            if (is_findings[note->context]) {
                finding->holders = array_copy(note->holders);
                finding->stored_in = note->stored_in;
                finding->clues = finding->clues ?: copy_of(note->clues);
            }
        }
        arena_free(NULL, is_findings);
    }
}

void findings_note_holders(const Array *findings, Array *notes, bool with_clues)
{
    for (size_t i = array_size(findings); i-- > 0;) {
        const Finding *finding = ARRAY_AT(Finding, findings, i);

        for (size_t at = array_size(notes); finding->holders && at-- > 0;) {
            HolderNote *earlier = ARRAY_AT(HolderNote, notes, at);

            if (earlier->context == finding->amount.context) {
                array_delete(earlier->holders);
                array_delete(earlier->clues);
                array_remove(notes, at);
            }
        }
        if (finding->holders)
            array_add(notes, &(HolderNote){finding->amount.context, array_copy(finding->holders),
                                           finding->stored_in,
                                           with_clues ? copy_of(finding->clues) : NULL});
    }
}

const Finding *findings_first_without_holders(const Array *findings)
{
    for (size_t i = 0; i < array_size(findings); i++) {
        const Finding *finding = ARRAY_AT(Finding, findings, i);

        if (finding_can_have_holders(finding) && !finding->holders)
            return finding;
    }
    return NULL;
}
