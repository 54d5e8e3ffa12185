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

static XArray *usage_of_kind(const Graph *graph, LeakKind kind)
{
    Share *by_site = NEW_ZEROED(Share, all_sites.count);
    XArray *usage = NEW_ARRAY(Share);

    for (NodeId block = 0; block < graph->blocks.count; block++) {
        if (graph->kind[block] == kind) {
            by_site[graph->blocks.at[block].site].bytes += (Long)graph_size(graph, block);
            by_site[graph->blocks.at[block].site].blocks++;
        }
    }
    for (SiteId site = 1; site < all_sites.count; site++) {
        if (!site_by_id(site)->ignored)
            usage_add(usage, site_by_id(site)->context, by_site[site].bytes, by_site[site].blocks);
    }
    VG_(free)(by_site);
    return usage;
}

const HChar *profile_walks_write(const HChar *path)
{
    WalkFindings findings = {0};
    Bool uses_kept = has_ended && kept.chains;

    if (!walks_are_wanted())
        return file_write(path, profile_file_write, &findings);
    Graph graph = graph_build(options.heuristics, NULL);
    for (LeakKind kind = 0; kind <= LEAK_GARBAGE; kind++)
        findings.usage_by_kind[kind] = usage_of_kind(&graph, kind);
    findings.holdings = uses_kept ? kept : holdings_in(&graph, "as the file is written");
    graph_destroy(&graph);

    const HChar *error = file_write(path, profile_file_write, &findings);
    for (LeakKind kind = 0; kind <= LEAK_GARBAGE; kind++)
        VG_(deleteXA)(findings.usage_by_kind[kind]);
    if (!uses_kept)
        chains_delete(findings.holdings.chains);
    return error;
}
