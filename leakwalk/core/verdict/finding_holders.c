#include "core/verdict/finding_holders.h"

#include "core/answers/chain_text.h"
#include "core/answers/clues.h"
#include "core/answers/python_chains.h"
#include "core/blame/interpreters.h"
#include "core/blame/labels.h"
#include "core/blame/ranking.h"
#include "core/blame/thresholds.h"
#include "core/graph/chains.h"
#include "core/graph/clue_tally.h"
#include "core/model/pools.h"
#include "core/verdict/headlines.h"
#include "core/verdict/holder_choice.h"
#include "core/verdict/lost_cycles.h"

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
    SourceFrame *frame = view_frame(headline_of(ARRAY_AT(Share, link->usage, 0)->context));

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

/* An interpreter stores all of a script's pointers, so its lines tell nothing. */
static const char *store_of(const ChainLink *link)
{
    return link->stores && !interpreter_of_usage(link->stores) ? clues_stored_in(link->stores)
                                                               : NULL;
}

/* A line that stores what it has just allocated says nothing new, so another's is preferred. */
static const char *telling_store(const Chain *chain)
{
    for (size_t i = array_size(chain->links) + 1; i-- > 0;) {
        const ChainLink *link = link_at(chain, i);
        const char *line = store_of(link);

        if (line && line != ranking_label(ARRAY_AT(Share, link->usage, 0)->context))
            return line;
    }
    return store_of(&chain->held);
}

/* Each is made when it is first needed. */
typedef struct {
    const Graph *graph;
    ChainFinder shortest, from_users_roots;
} Finders;

typedef struct {
    const Chain *chain; /* NULL unless a root or a pool holds it. */
    bool is_minor;      /* It has less than a third of the sample. */
} MainChain;

static MainChain main_chain(ChainFinder *finder, const Array *blocks)
{
    const Graph *graph = finder->folding.graph;
    Array *chains = NEW_ARRAY_IN(graph->arena, Chain);
    Share rest =
        chains_find(chains, finder, representatives(graph, blocks), (ChainStyle){.most_chains = 1});
    const Chain *chain = array_last(chains);

    if (!chain || !(chain->has_root || (chain->kind == LEAK_GARBAGE && pools_are_in_use)))
        return (MainChain){0};
    return (MainChain){chain, chain->held.bytes < (ULong)rest.bytes / 2};
}

/* A chain from the user's own root is preferred, unless it is far longer. Nearly all of a library's
 * data can be reached from there in some roundabout way. */
static MainChain best_chain(Finders *finders, const Array *blocks)
{
    enum { MOST_EXTRA_LINKS = 2 };

    if (!finders->shortest.counted_in)
        finders->shortest = chain_finder(finders->graph);
    MainChain shortest = main_chain(&finders->shortest, blocks);
    const Root *root =
        shortest.chain && shortest.chain->has_root ? &shortest.chain->root.root : NULL;

    if (!root || (root_is_users(root) && !root->call))
        return shortest;
    if (!finders->from_users_roots.counted_in)
        finders->from_users_roots = chain_finder(graph_from_users_roots(finders->graph));
    MainChain own = main_chain(&finders->from_users_roots, blocks);
    bool is_better =
        own.chain && own.is_minor <= shortest.is_minor && own.chain->has_root &&
        root_is_users(&own.chain->root.root) &&
        root_is_pythons(&own.chain->root.root) >= root_is_pythons(root) &&
        array_size(own.chain->links) <= array_size(shortest.chain->links) + MOST_EXTRA_LINKS;

    return is_better ? own : shortest;
}

static void add_holders(Finding *finding, Finders *finders, const Array *blocks)
{
    MainChain best = best_chain(finders, blocks);

    if (!best.chain)
        return;
    finding->stored_in = telling_store(best.chain);
    finding->holders = chain_is_pythons(best.chain) ? python_chain_brief_steps(best.chain)
                                                    : holders_in(best.chain);
    if (best.is_minor) {
        const char **last = array_last(finding->holders);

        *last = text_format("%s, among many other ways", *last);
    }
}

static Array *clues_on(const Graph *graph, const Array *blocks)
{
    ClueTally tally = clue_tally(graph);

    for (size_t i = 0; graph->notes.count && i < array_size(blocks); i++) {
        NodeId block = *ARRAY_AT(NodeId, blocks, i);

        if (graph->kind[block] != LEAK_INDIRECT)
            clue_tally_add_with_cycle(&tally, block);
    }
    return clue_tally_finish(&tally, NULL);
}

/* An Array of NodeId, in the graph's arena: the lost ones for a loss, and the others for a pile.
 * `bytes` gets the size of both sorts. */
static Array *blocks_of(const Finding *finding, const Graph *graph, Long *bytes)
{
    bool *is_findings = finding_mark_stacks(finding, graph->arena);
    ContextId *blamed = lost_cycles_blame(finding->kind == FINDING_LOST ? graph : NULL);
    bool *is_chosen = NEW_IN(graph->arena, bool, graph->origins.count);
    Array *blocks = NEW_ARRAY_IN(graph->arena, NodeId);

    for (unsigned id = 0; id < graph->origins.count; id++) {
        const Origin *origin = TABLE_AT(Origin, graph->origins, id);

        is_chosen[id] = is_findings[blamed[origin->context]] && !origin->is_ignored;
    }
    platform_release(blamed);
    for (NodeId block = 0; block < graph->block_count; block++) {
        if (!is_chosen[graph->blocks[block].origin])
            continue;
        *bytes += (Long)graph_size(graph, block);
        if (leak_kind_is_lost(graph->kind[block]) == (finding->kind == FINDING_LOST))
            array_add(blocks, &block);
    }
    arena_free(graph->arena, is_chosen);
    arena_free(graph->arena, is_findings);
    return blocks;
}

static Long bytes_of(const Graph *graph, const Array *blocks)
{
    Long bytes = 0;

    for (size_t i = 0; i < array_size(blocks); i++)
        bytes += (Long)graph_size(graph, *ARRAY_AT(NodeId, blocks, i));
    return bytes;
}

/* If its stacks feed a cache too, the finding becomes only the blocks of the holder that grows. */
static void explain_pile(Finding *finding, Finders *finders, const Array *blocks)
{
    const Graph *graph = finders->graph;
    const Array *growing = finding->added_blocks
                               ? blocks_of_growing_holder(graph, blocks, finding->added_blocks)
                               : NULL;

    if (growing) {
        blocks = growing;
        finding->amount.bytes = bytes_of(graph, blocks);
        finding->amount.blocks = (Long)array_size(blocks);
        finding->is_of_one_holder = true;
    }
    finding->clues = clues_on(graph, blocks);
    add_holders(finding, finders, blocks);
}

void findings_add_holders(Array *findings, const Graph *graph, unsigned least_part)
{
    Finders finders = {.graph = graph};

    for (size_t i = 0; i < array_size(findings); i++) {
        Finding *finding = ARRAY_AT(Finding, findings, i);

        if (finding->kind == FINDING_LOST ? finding->is_rest || !graph->notes.count
                                          : !finding_can_have_holders(finding))
            continue;
        Long bytes = 0;
        Array *blocks = blocks_of(finding, graph, &bytes);

        if (finding->kind == FINDING_LOST)
            finding->clues = clues_on(graph, blocks);
        else if (array_size(blocks) && bytes > finding->amount.bytes / least_part)
            explain_pile(finding, &finders, blocks);
        array_delete(blocks);
    }
    if (finders.shortest.counted_in)
        chain_finder_destroy(&finders.shortest);
    if (finders.from_users_roots.counted_in)
        chain_finder_destroy(&finders.from_users_roots);
}

static Array *copy_of(const Array *array)
{
    return array ? array_copy(array) : NULL;
}

Long finding_least_main_stack(const Finding *finding)
{
    Long most = 0;

    for (size_t i = 0; i < array_size(finding->stacks); i++)
        most = MAX(most, ARRAY_AT(Share, finding->stacks, i)->bytes);
    return most / NEARLY;
}

/* A bool for each context. Free it with platform_release. */
static bool *mark_main_stacks(const Finding *finding)
{
    bool *marks = NEW_ZEROED(bool, contexts_end());
    Long least = finding_least_main_stack(finding);

    for (size_t i = 0; i < array_size(finding->stacks); i++) {
        const Share *share = ARRAY_AT(Share, finding->stacks, i);

        marks[share->context] |= share->bytes >= least;
    }
    return marks;
}

void findings_recall_holders(Array *findings, const Array *notes)
{
    for (size_t i = 0; notes && i < array_size(findings); i++) {
        Finding *finding = ARRAY_AT(Finding, findings, i);

        if (finding->holders || !finding_can_have_holders(finding))
            continue;
        bool *is_findings = mark_main_stacks(finding);

        for (size_t at = array_size(notes); at-- > 0 && !finding->holders;) {
            const HolderNote *note = ARRAY_AT(HolderNote, notes, at);

            if (is_findings[note->context]) {
                finding->holders = array_copy(note->holders);
                finding->stored_in = note->stored_in;
                finding->clues = finding->clues ?: copy_of(note->clues);
            }
        }
        platform_release(is_findings);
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
