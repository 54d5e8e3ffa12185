#include "core/verdict/inspected.h"

#include "core/answers/node_labels.h"
#include "core/blame/ranking.h"
#include "core/graph/cycles.h"
#include "core/verdict/inspected_chains.h"
#include "core/verdict/sentences.h"

/* A holder is a finding from a tenth of the heap, and free memory from a fifth of the resident
 * size. An allocator keeps some in any case. */
enum { MOST_HOLDERS = 3, HOLDER_SHARE = 10, FREE_SHARE = 5, LEAST_FREE = 1 << 20 };
enum { MOST_LOST_CHAINS = 2 };

typedef struct {
    const Profile *profile;
    const Graph *graph;
    Array *findings;
    ChainFinder finder;
    Long heap_bytes;
} Judge;

static BriefText percentage(ULong part, ULong whole)
{
    double percent = 100.0 * (double)part / (double)MAX(whole, 1);

    return brief_format("%.*f%%", percent < 1, percent);
}

static char *amount_sentence(const Judge *judge, Share amount, const char *rest)
{
    return text_new("%s in %s block%s, %s of the heap, %s %s", text_rounded(amount.bytes),
                    text_number(amount.blocks), plural(amount.blocks),
                    percentage(amount.bytes, judge->heap_bytes).text,
                    amount.blocks == 1 ? "is" : "are", rest);
}

static Finding *add_finding(Judge *judge, FindingKind kind, Measure measure, Array *usage)
{
    Finding *finding = findings_add(judge->findings, kind, measure, usage);

    finding->details = NEW_ARRAY(char *);
    return finding;
}

/* The rest of a finding's blocks are mostly on the way to its largest group. */
static Array *chains_to(Judge *judge, const Array *blocks, ContextId group, unsigned most)
{
    Array *chosen = NEW_ARRAY_IN(judge->graph->arena, NodeId);
    Array *chains = NEW_ARRAY_IN(judge->graph->arena, Chain);

    for (size_t i = 0; i < array_size(blocks); i++) {
        if (!group || graph_context(judge->graph, *ARRAY_AT(NodeId, blocks, i)) == group)
            array_add(chosen, array_at(blocks, i));
    }
    chains_find(chains, &judge->finder, chosen, (ChainStyle){.most_chains = most});
    array_delete(chosen);
    return chains;
}

static Array *usage_of(const Graph *graph, const Array *blocks)
{
    Share *sums = NEW_IN(graph->arena, Share, graph->origins.count);
    Array *usage = NEW_ARRAY(Share);

    for (size_t i = 0; i < array_size(blocks); i++) {
        NodeId block = *ARRAY_AT(NodeId, blocks, i);

        sums[graph->blocks[block].origin].bytes += (Long)graph_size(graph, block);
        sums[graph->blocks[block].origin].blocks++;
    }
    for (unsigned id = 0; id < graph->origins.count; id++)
        usage_add(usage, TABLE_AT(Origin, graph->origins, id)->context, sums[id].bytes,
                  sums[id].blocks);
    arena_free(graph->arena, sums);
    return usage;
}

static ULong bytes_along(const Chain *chain)
{
    ULong bytes = chain->held.bytes;

    for (size_t i = 0; i < array_size(chain->links); i++)
        bytes += ARRAY_AT(ChainLink, chain->links, i)->bytes;
    return bytes;
}

static bool is_mostly_doubtful(const Graph *graph, const Array *blocks)
{
    Long balance = 0;

    for (size_t i = 0; i < array_size(blocks); i++) {
        NodeId block = *ARRAY_AT(NodeId, blocks, i);

        balance += (graph->kind[block] == LEAK_POSSIBLE ? 1 : -1) * (Long)graph_size(graph, block);
    }
    return balance > 0;
}

/* A chain names the word that it starts at, which must not take the blame for the root's others. */
static void add_holder(Judge *judge, NodeId root, const Array *blocks)
{
    const Graph *graph = judge->graph;
    Finding *finding = add_finding(judge, FINDING_HELD, MEASURE_LIVE, usage_of(graph, blocks));
    const Chain *chain = array_last(chains_to(judge, blocks, finding->amount.context, 1));
    bool is_most = bytes_along(chain) >= (ULong)finding->amount.bytes / 2;

    finding->holders = inspected_chain_steps(chain);

    const char **name = array_at(finding->holders, 0);

    *name = is_most ? *name : label_root(graph, root, NO_EDGE);
    finding->sentence = amount_sentence(
        judge, finding->amount,
        text_format("%sheld by %s", is_mostly_doubtful(graph, blocks) ? "perhaps " : "", *name));
    SAY(finding->details, "-> %s%s", inspected_join_steps(finding->holders, 1),
        is_most ? "" : ", among much else");
}

/* Each block counts for the root that its shortest chain starts at. Gives the bytes explained. */
static Long add_holders(Judge *judge)
{
    const Graph *graph = judge->graph;
    NodeId *tops = graph_chain_tops(graph);
    Long *held = NEW_IN(graph->arena, Long, graph->roots.count + 1);
    Long sum = 0;

    for (NodeId block = 0; block < graph->block_count; block++) {
        if (tops[block] >= graph->block_count)
            held[tops[block] - graph->block_count] += (Long)graph_counted_size(graph, block);
    }
    for (unsigned found = 0; found < MOST_HOLDERS; found++) {
        unsigned best = 0;

        for (unsigned root = 1; root < graph->roots.count; root++)
            best = held[root] > held[best] ? root : best;
        if (!held[best] || held[best] < judge->heap_bytes / HOLDER_SHARE)
            break;

        Array *blocks = NEW_ARRAY_IN(graph->arena, NodeId);

        for (NodeId block = 0; block < graph->block_count; block++) {
            if (tops[block] == graph->block_count + best && graph_counted_size(graph, block))
                array_add(blocks, &block);
        }
        add_holder(judge, graph->block_count + best, blocks);
        array_delete(blocks);
        sum += held[best];
        held[best] = 0;
    }
    arena_free(graph->arena, held);
    arena_free(graph->arena, tops);
    return sum;
}

static Array *blocks_of_kinds(const Graph *graph, LeakKind first, LeakKind last)
{
    Array *blocks = NEW_ARRAY_IN(graph->arena, NodeId);

    for (NodeId block = 0; block < graph->block_count; block++) {
        if (graph->kind[block] >= first && graph->kind[block] <= last &&
            graph_counted_size(graph, block))
            array_add(blocks, &block);
    }
    return blocks;
}

/* A chain's own links are groups too, and need no second mention. */
static void describe_unheld(Judge *judge, Finding *finding, const Array *blocks)
{
    const Array *chains = chains_to(judge, blocks, CONTEXT_UNKNOWN, MOST_LOST_CHAINS);
    const char *first = NULL;

    for (size_t i = 0; i < array_size(chains); i++) {
        Array *steps = inspected_chain_steps(array_at(chains, i));
        const char *text = inspected_join_steps(steps, 0);

        if (!first || !text_starts_with(first, text))
            SAY(finding->details, "%s %s", first ? "and" : "such as", text);
        first = first ?: text;
        array_delete(steps);
    }
}

static Long add_lost(Judge *judge)
{
    Array *blocks = blocks_of_kinds(judge->graph, LEAK_INDIRECT, LEAK_DEFINITE);

    if (!array_size(blocks))
        return 0;

    Finding *finding =
        add_finding(judge, FINDING_LOST, MEASURE_LEAKED, usage_of(judge->graph, blocks));
    Cycles cycles = cycles_find(&judge->finder.folding);
    const Array *found = cycles_under(&cycles, blocks);

    finding->sentence = amount_sentence(judge, finding->amount, "lost");
    describe_unheld(judge, finding, blocks);
    if (array_size(found))
        SAY(finding->details, "%s", inspected_cycle_text(array_at(found, 0)));
    array_delete(blocks);
    return finding->amount.bytes;
}

/* Only an interpreter's objects can be garbage here. */
static Long add_unreferenced(Judge *judge)
{
    Measure measure = MEASURE_FIRST_KIND + LEAK_GARBAGE;
    Long bytes = usage_total(judge->profile->measures[measure]).bytes;
    Array *blocks = bytes && bytes >= judge->heap_bytes / HOLDER_SHARE
                        ? blocks_of_kinds(judge->graph, LEAK_GARBAGE, LEAK_GARBAGE)
                        : NULL;

    if (!array_size(blocks))
        return 0;

    Finding *finding = add_finding(judge, FINDING_HELD, measure, usage_of(judge->graph, blocks));

    finding->sentence = amount_sentence(judge, finding->amount,
                                        "held by no root: references were never released, or "
                                        "cycles await Python's collector");
    describe_unheld(judge, finding, blocks);
    array_delete(blocks);
    return bytes;
}

/* As for an array with no symbol, each of whose words is a root. */
static void add_largest_group(Judge *judge)
{
    Array *ranks = ranking_of(judge->profile->measures[MEASURE_LIVE]);
    const Rank *rank = array_size(ranks) ? array_at(ranks, 0) : NULL;

    if (rank && rank->bytes >= judge->heap_bytes / HOLDER_SHARE) {
        Array *usage = NEW_ARRAY(Share);

        usage_add(usage, rank->largest.context, rank->bytes, rank->blocks);
        add_finding(judge, FINDING_HELD, MEASURE_LIVE, usage)->sentence =
            amount_sentence(judge, usage_total(usage), rank->label);
    }
    array_delete(ranks);
}

static ULong resident_sum(const Inspection *inspection)
{
    ULong sum = 0;

    for (ResidentPart part = 0; part < RESIDENT_PARTS; part++)
        sum += inspection->resident[part];
    return sum;
}

static void add_free(Judge *judge, const Inspection *inspection)
{
    ULong bytes = inspection->resident[RESIDENT_FREE];
    const Array *pinned = judge->profile->measures[MEASURE_PINNED];

    if (bytes < MAX(resident_sum(inspection) / FREE_SHARE, LEAST_FREE))
        return;

    Array *ranks = ranking_of(pinned);
    bool is_pinned = (ULong)usage_total(pinned).bytes >= bytes / 2;
    Finding finding = {FINDING_PINNED, .measure = MEASURE_PINNED, .amount.bytes = (Long)bytes,
                       .details = NEW_ARRAY(char *)};

    finding.sentence = text_new(
        "%s, %s of the resident size, is free memory that the allocator keeps. That is %sno leak",
        text_rounded(bytes), percentage(bytes, resident_sum(inspection)).text,
        is_pinned ? "fragmentation, and " : "");
    if (is_pinned) {
        const Rank *rank = array_at(ranks, 0);

        SAY(finding.details, "%s of it is pinned by %s block%s of the %s",
            text_rounded(rank->bytes), text_number(rank->blocks), plural(rank->blocks),
            rank->label);
    }
    array_add(judge->findings, &finding);
    array_delete(ranks);
}

/* Such as a runtime's own heap. */
static void add_mappings(Judge *judge, const Inspection *inspection)
{
    ULong bytes = inspection->resident[RESIDENT_MAPPINGS];

    if (bytes >= MAX(resident_sum(inspection) / 2, LEAST_FREE))
        array_add(
            judge->findings,
            &(Finding){FINDING_UNEXPLAINED, .amount.bytes = (Long)bytes,
                       .sentence = text_new("%s, %s of the resident size, is mapped by the "
                                            "program itself, outside the heap",
                                            text_rounded(bytes),
                                            percentage(bytes, resident_sum(inspection)).text)});
}

static int most_bytes_first(const void *first, const void *second)
{
    return THREE_WAY(((const Finding *)second)->amount.bytes,
                     ((const Finding *)first)->amount.bytes);
}

Array *inspected_findings(const Profile *profile, const Graph *graph)
{
    Judge judge = {profile, graph, NEW_ARRAY(Finding),
                   .heap_bytes = usage_total(profile->measures[MEASURE_LIVE]).bytes};

    if (!graph)
        return judge.findings;
    judge.finder = chain_finder(graph);

    Long explained = add_holders(&judge);

    explained += add_lost(&judge);
    explained += add_unreferenced(&judge);
    if (explained < judge.heap_bytes / HOLDER_SHARE)
        add_largest_group(&judge);
    chain_finder_destroy(&judge.finder);
    add_free(&judge, profile->run.inspection);
    add_mappings(&judge, profile->run.inspection);
    array_sort(judge.findings, most_bytes_first);
    return judge.findings;
}

Array *inspected_remarks(const Profile *profile, const Array *findings)
{
    const Array *caveats = profile->run.inspection->caveats;
    Array *remarks = NEW_ARRAY(char *);

    if (!array_size(findings))
        SAY(remarks, "No holder has a tenth of the heap, and nothing is surely lost.");
    for (size_t i = 0; i < array_size(caveats); i++)
        SAY(remarks, "%s", *ARRAY_AT(const char *, caveats, i));
    return remarks;
}

void inspected_print_totals(Output *out, const Profile *profile)
{
    static const char *const parts[RESIDENT_PARTS] = {"live blocks",
                                                      "free memory that the allocator keeps",
                                                      "the allocator's own records",
                                                      "stacks",
                                                      "other private mappings",
                                                      "code and globals",
                                                      "mapped files",
                                                      "shared memory"};
    const Inspection *inspection = profile->run.inspection;
    const Array *live = profile->measures[MEASURE_LIVE];
    ULong sum = resident_sum(inspection);

    print(out, "\n%s: %s\n",
          inspection->is_of_core ? "In the core, but for pages of zeros" : "Resident",
          text_rounded(sum));
    for (ResidentPart part = 0; part < RESIDENT_PARTS; part++) {
        if (inspection->resident[part])
            print(out, "%10s %5s  %s\n", text_rounded(inspection->resident[part]),
                  percentage(inspection->resident[part], sum).text, parts[part]);
    }
    print(out, "\nLive: %s, of %s\n", text_share(usage_total(live)), inspection->allocators);
}
