#include "core/verdict/finding_rules.h"

#include "core/blame/growth.h"
#include "core/blame/interpreters.h"
#include "core/blame/labels.h"
#include "core/blame/loader.h"
#include "core/blame/ranking.h"
#include "core/blame/thresholds.h"
#include "core/blame/trends.h"
#include "core/verdict/finding_holders.h"
#include "core/verdict/growing_stacks.h"
#include "core/verdict/headlines.h"
#include "core/verdict/lost_cycles.h"
#include "core/verdict/pinning.h"

static double weight_of(const Finding *finding)
{
    Long amount = finding->amount.bytes;
    bool may_be_data = finding->kind == FINDING_PILED_UP && !finding->is_steady &&
                       resource_names[finding->resource].has_bytes;

    if (finding->resource == RESOURCE_HEAP && finding->gain)
        amount = MIN(amount, MIXED_TIMES_GAIN * finding->gain);
    if (may_be_data)
        amount = MAX(amount / PILE_WEIGHT_PART, MIN(amount, finding->telling_gain));
    amount = MAX(amount, finding->least_weight);
    if (finding->is_in_use)
        amount /= 2;
    return (double)amount * (double)least_gains[finding->resource].weight;
}

static int weightiest_first(const void *first, const void *second)
{
    const Finding *one = first;
    const Finding *other = second;

    return THREE_WAY(one->is_rest, other->is_rest) ?: THREE_WAY(weight_of(other), weight_of(one))
           ?: strcmp(one->line ?: "", other->line ?: "");
}

/* Moves the weightiest of `some` to `findings`, and deletes it. */
static void take_weightiest(Array *findings, Array *some, size_t most)
{
    array_sort(some, weightiest_first);
    findings_truncate(some, most);
    array_add_many(findings, some->elements, some->count);
    array_delete(some);
}

static const char *headline_label(ContextId context)
{
    return label_frame(view_frame(headline_of(context)));
}

/* The blocks that head what is lost and not suppressed, each with all that it leads to. */
static Array *lost_usage(const Profile *profile, const Graph *graph)
{
    ContextId *blamed = lost_cycles_blame(array_size(profile->lost_through) ? graph : NULL);
    const Array *parts[2] = {profile->measures[MEASURE_FIRST_KIND + LEAK_DEFINITE],
                             profile->lost_through};
    bool *is_suppressed = finding_mark_stacks(&(Finding){.stacks = profile->suppressed}, NULL);
    unsigned *number_of = NEW_ZEROED(unsigned, contexts_end());
    Array *usage = NEW_ARRAY(Share);

    for (size_t part = 0; part < 2; part++) {
        for (size_t i = 0; i < array_size(parts[part]); i++) {
            const Share *share = ARRAY_AT(Share, parts[part], i);
            unsigned *number = &number_of[blamed[share->context]];

            if (is_suppressed[share->context])
                continue;
            *number = *number ?: array_add(usage, &(Share){.context = blamed[share->context]}) + 1;
            ARRAY_AT(Share, usage, *number - 1)->bytes += share->bytes;
            ARRAY_AT(Share, usage, *number - 1)->blocks += share->blocks;
        }
    }
    platform_release(number_of);
    platform_release(blamed);
    arena_free(NULL, is_suppressed);
    return usage;
}

/* A loss that recurs will outgrow what a library has lost as it started. */
static Array *rank_losses(const Array *usage, const History *history)
{
    bool *recurs = stacks_that_keep_rising(array_size(usage) > 1 ? history : &(History){0});
    Long times = MIN(PILE_WEIGHT_PART, INT64_MAX / MAX(usage_total(usage).bytes, 1));
    Ranking ranking = ranking_start();

    for (size_t i = 0; i < array_size(usage); i++) {
        Share share = *ARRAY_AT(Share, usage, i);

        share.bytes *= recurs[share.context] ? times : 1;
        ranking_add(&ranking, headline_label(share.context), share);
    }
    platform_release(recurs);
    return ranking_finish(&ranking);
}

/* However little it is: in a test, one small leak stands for a million in production. */
static void find_lost(Array *findings, const Profile *profile, const Graph *graph)
{
    Array *usage = lost_usage(profile, graph);
    Array *ranks = rank_losses(usage, &profile->histories[RESOURCE_HEAP]);
    size_t named = array_size(ranks) <= MOST_OF_A_KIND + 1 ? array_size(ranks) : MOST_OF_A_KIND;

    for (size_t i = 0; i < named; i++)
        findings_add(findings, FINDING_LOST, MEASURE_LEAKED,
                     usage_take_labelled(usage, ARRAY_AT(Rank, ranks, i)->label, headline_label));
    /* Each stays before the next, when they are ranked among the other findings. */
    for (size_t i = named; i-- > 1;) {
        Finding *next = ARRAY_AT(Finding, findings, i);

        if (weight_of(next) > weight_of(next - 1))
            next[-1].least_weight = (Long)weight_of(next) + 1;
    }
    if (array_size(usage)) {
        Finding *rest = findings_add(findings, FINDING_LOST, MEASURE_LEAKED, usage);

        rest->other_lines = array_size(ranks) - named - 1;
        rest->is_rest = true;
    } else {
        array_delete(usage);
    }
    array_delete(ranks);
}

/* Of the losses so far in `findings` that are most of their line. A rate takes in what they lead
 * to. */
static void add_rates_of_loss(Array *findings, const Profile *profile)
{
    Array *trends = array_size(findings) ? trends_find(&profile->histories[RESOURCE_HEAP]) : NULL;

    for (size_t i = 0; i < array_size(trends); i++) {
        const Trend *trend = ARRAY_AT(Trend, trends, i);

        for (size_t at = 0; at < array_size(findings); at++) {
            Finding *loss = ARRAY_AT(Finding, findings, at);

            if (loss->line == trend->label && !loss->is_rest &&
                loss->amount.bytes > trend->bytes / 2) {
                loss->per_second =
                    trend->bytes_per_second * (double)loss->amount.bytes / (double)trend->bytes;
                loss->rate_is_sure = true;
            }
        }
    }
    array_delete(trends);
}

/* Mappings that the loader makes are no pile: plug-ins take several each, and are meant to stay.
 * So are the modules that a script imports. */
static bool is_of_plug_ins(const Finding *finding)
{
    if (finding->kind == FINDING_PILED_UP && interpreter_is_importing(finding->amount.context))
        return true;
    return !finding->is_steady && finding->resource != RESOURCE_HEAP &&
           resource_names[finding->resource].has_bytes &&
           frame_has_role(view_frame(view_whole(finding->amount.context, 1)), ROLE_LIBRARY);
}

/* Deletes `found`. */
static void take_growth(Array *findings, Array *found, size_t most)
{
    for (size_t i = array_size(found); i-- > 0;) {
        if (is_of_plug_ins(ARRAY_AT(Finding, found, i)))
            findings_remove(found, i);
    }
    take_weightiest(findings, found, most);
}

Long profile_most_resident(const Profile *profile)
{
    ULong first = 0;
    ULong most = 0;

    for (size_t i = 0; i < array_size(profile->readings); i++) {
        Resident resident = ARRAY_AT(ProcessReading, profile->readings, i)->resident;

        most = MAX(most, resident.bytes - resident.of_files);
        first = first ?: most;
    }
    return (Long)(most - (profile->run.is_attached ? first : 0));
}

static void find_unexplained(Array *findings, const Profile *profile)
{
    enum { ALLOCATORS_BYTES_A_BLOCK = 32 };
    Share peak = usage_total(profile->measures[MEASURE_PEAK]);
    Long resident = profile_most_resident(profile);
    double rest = (double)(resident - peak.bytes) - (double)peak.blocks * ALLOCATORS_BYTES_A_BLOCK;

    for (size_t i = 0; i < array_size(findings); i++) {
        const Finding *finding = ARRAY_AT(Finding, findings, i);

        if (finding->resource == RESOURCE_ANONYMOUS || finding->kind == FINDING_PINNED)
            rest -= (double)finding->amount.bytes;
    }
    if (rest >= LEAST_UNEXPLAINED && rest > (double)resident * 2 / 3)
        array_add(findings, &(Finding){FINDING_UNEXPLAINED, .amount.bytes = (Long)rest});
}

/* An unjoined thread keeps a small block too. But the C library passes those from one thread to the
 * next, so the line that first allocated it may be innocent. */
static void drop_blocks_of_threads(Array *findings)
{
    bool has_threads = false;

    for (size_t i = 0; i < array_size(findings); i++)
        has_threads |= ARRAY_AT(Finding, findings, i)->resource == RESOURCE_THREADS;
    for (size_t i = array_size(findings); has_threads && i-- > 0;) {
        const Finding *finding = ARRAY_AT(Finding, findings, i);

        if (finding->resource == RESOURCE_HEAP && finding->kind != FINDING_LOST &&
            context_is_in_loader(finding->amount.context))
            findings_remove(findings, i);
    }
}

Array *finding_rules_apply(const Profile *profile, const Graph *graph)
{
    Array *findings = NEW_ARRAY(Finding);

    find_lost(findings, profile, graph);
    add_rates_of_loss(findings, profile);
    for (Resource resource = 0; resource < RESOURCES; resource++) {
        if (resource == RESOURCE_HEAP || !profile->run.counts_pages ||
            !resource_names[resource].has_bytes)
            take_growth(findings, growing_stacks_find(profile, resource, NULL), MOST_OF_A_KIND);
    }
    drop_blocks_of_threads(findings);
    for (size_t i = 0; i < array_size(findings); i++) {
        Finding *finding = ARRAY_AT(Finding, findings, i);

        if (profile->use.groups && finding_can_have_holders(finding))
            finding->is_in_use =
                finding_sum_use(finding, profile->use.groups, (Long[USE_KINDS]){0});
        if (finding->resource == RESOURCE_HEAP)
            finding->headline = headline_past_helpers(finding->headline, finding->amount.context,
                                                      finding->stacks, profile);
    }
    pinning_find(findings, profile);
    find_unexplained(findings, profile);
    array_sort(findings, weightiest_first);
    return findings;
}

Array *finding_rules_foresee(const Profile *profile)
{
    Array *findings = NEW_ARRAY(Finding);
    Array *ahead;

    take_growth(findings, growing_stacks_find(profile, RESOURCE_HEAP, &ahead), MOST_OF_A_KIND);
    take_growth(findings, ahead, 2 * (size_t)MOST_OF_A_KIND);
    return findings;
}

static int largest_first(const void *first, const void *second)
{
    return THREE_WAY(((const Share *)second)->bytes, ((const Share *)first)->bytes)
               ?: THREE_WAY(((const Share *)first)->context, ((const Share *)second)->context);
}

void finding_rules_add_gainers(Array *findings, const Array *live, const History *history)
{
    enum { MOST = 16 };
    Array *earlier = history->count ? usage_unpack(history_half_way(history)->usage) : NULL;
    Share *before = usage_by_context(earlier);
    Share *now = usage_by_context(live);
    Array *gains = NEW_ARRAY(Share);

    for (size_t i = 0; i < array_size(live); i++) {
        Share share = *ARRAY_AT(Share, live, i);

        share.bytes -= before[share.context].bytes;
        if (share.bytes >= least_gains[RESOURCE_HEAP].steady / 4)
            array_add(gains, &share);
    }
    array_sort(gains, largest_first);
    for (size_t i = 0; i < MIN(array_size(gains), MOST); i++) {
        Array *own = NEW_ARRAY(Share);

        array_add(own, &now[ARRAY_AT(Share, gains, i)->context]);
        findings_add(findings, FINDING_PILED_UP, MEASURE_LIVE, own);
    }
    array_delete(gains);
    array_delete(earlier);
    platform_release(before);
    platform_release(now);
}
