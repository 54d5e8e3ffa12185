#include "tool/profile_walks.h"

#include "output/profile_file.h"
#include "output/why.h"
#include "profile/ledger.h"
#include "tool/options.h"

static Holdings kept;
static Bool has_ended;

static Bool walks_are_wanted(void)
{
    return options.leak_check != LEAK_CHECK_NO || options.why_sites;
}

static Holdings find_holdings(Folding *chains, const HChar *moment)
{
    enum { LEAST_LINES = 20 };

    return (Holdings){moment, ledger.live.heap,
                      why_find_chains(chains, MAX(options.why_sites, LEAST_LINES))};
}

static Holdings holdings_in(const Graph *graph, const HChar *moment)
{
    Folding chains = folding_start(graph, graph->holder);
    Holdings holdings = find_holdings(&chains, moment);

    folding_destroy(&chains);
    return holdings;
}

void profile_walks_keep(Folding *chains, const HChar *moment)
{
    if (!options.profile_file)
        return;
    if (kept.chains)
        chains_delete(kept.chains);
    kept = find_holdings(chains, moment);
}

void profile_walks_at_end(void)
{
    has_ended = True;
    if (kept.chains || !options.profile_file || !walks_are_wanted())
        return;
    Graph graph = graph_build(options.heuristics, NULL);
    kept = holdings_in(&graph, "as the program ends");
    graph_destroy(&graph);
}

static void find_usage_by_kind(const Graph *graph, XArray **usages)
{
    enum { KINDS = LEAK_GARBAGE + 1 };
    Share *sums = NEW_ZEROED(Share, (SizeT)all_sites.count * KINDS);

    for (NodeId block = 0; block < graph->blocks.count; block++) {
        Share *sum = &sums[graph->blocks.at[block].site * KINDS + graph->kind[block]];

        sum->bytes += (Long)graph_size(graph, block);
        sum->blocks++;
    }
    for (UInt kind = 0; kind < KINDS; kind++) {
        usages[kind] = NEW_ARRAY(Share);
        for (SiteId site = 1; site < all_sites.count; site++) {
            Share sum = sums[site * KINDS + kind];

            if (!site_by_id(site)->ignored)
                usage_add(usages[kind], site_by_id(site)->context, sum.bytes, sum.blocks);
        }
    }
    VG_(free)(sums);
}

const HChar *profile_walks_write(const HChar *path)
{
    WalkFindings findings = {0};
    Bool uses_kept = has_ended && kept.chains;

    if (!walks_are_wanted())
        return file_write(path, profile_file_write, &findings);
    Graph graph = graph_build(options.heuristics, NULL);
    find_usage_by_kind(&graph, findings.usage_by_kind);
    findings.holdings = uses_kept ? kept : holdings_in(&graph, "as the file is written");
    graph_destroy(&graph);

    const HChar *error = file_write(path, profile_file_write, &findings);
    for (LeakKind kind = 0; kind <= LEAK_GARBAGE; kind++)
        VG_(deleteXA)(findings.usage_by_kind[kind]);
    if (!uses_kept)
        chains_delete(findings.holdings.chains);
    return error;
}
