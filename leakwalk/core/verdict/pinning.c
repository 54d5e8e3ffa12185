#include "core/verdict/pinning.h"

#include "core/blame/interpreters.h"
#include "core/blame/ranking.h"
#include "core/blame/thresholds.h"
#include "core/model/pools.h"
#include "core/verdict/finding.h"

static void find_measured(Array *findings, const Profile *profile)
{
    Array *pinned = array_copy(profile->measures[MEASURE_PINNED]);
    Array *live = array_copy(profile->measures[MEASURE_LIVE]);
    Array *ranks = ranking_of(pinned);
    Long least = MAX(LEAST_PINNED, usage_total(live).bytes / PINNED_TIMES);

    for (size_t i = 0; i < MIN(array_size(ranks), MOST_OF_A_KIND); i++) {
        const Rank *rank = ARRAY_AT(Rank, ranks, i);

        if (rank->bytes < least || rank->blocks < MANY_ITEMS)
            continue;
        Array *own = usage_take_labelled(live, rank->label, ranking_label);

        if (array_size(own) && rank->bytes / PINNED_TIMES >= usage_total(own).bytes)
            findings_add(findings, FINDING_PINNED, MEASURE_PINNED,
                         usage_take_labelled(pinned, rank->label, ranking_label));
        array_delete(own);
    }
    array_delete(ranks);
    array_delete(live);
    array_delete(pinned);
}

bool pinning_is_unmeasured(const Profile *profile)
{
    Share live = usage_total(profile->measures[MEASURE_LIVE]);
    Share peak = usage_total(profile->measures[MEASURE_PEAK]);

    return !profile->measures[MEASURE_PINNED] && !profile->run.counts_pages &&
           !profile->run.is_native && !strstr(profile->run.options ?: "", "--heaps=libc") &&
           peak.bytes - live.bytes >= LEAST_PINNED && live.bytes < peak.bytes / PINNED_TIMES &&
           live.blocks >= MAX(peak.blocks / 100, LEAST_PINNING_BLOCKS);
}

/* The usage as the heap last passed half of its peak on the way there, or NULL. */
static Array *usage_half_way(const History *history, Long peak)
{
    Array *half_way = NULL;

    for (unsigned i = 0; i < history->count; i++) {
        Array *usage = usage_unpack(history->samples[i].usage);
        Long bytes = usage_total(usage).bytes;

        array_delete(bytes <= peak / 2 ? half_way : usage);
        if (bytes <= peak / 2)
            half_way = usage;
        if (bytes >= peak - peak / NEARLY)
            break;
    }
    return half_way;
}

/* Lines by their blocks that were born on the way up and are still live, in place of bytes. Also
 * gives what was freed of the blocks that an allocator would not have mapped apart. */
static Array *rank_survivors(const Profile *profile, const Array *half_way, Long *freed)
{
    enum { MAPPED_APART = 128 << 10 };
    const Array *peak = profile->measures[MEASURE_PEAK];
    Share *before = usage_by_context(half_way);
    Share *after = usage_by_context(profile->measures[MEASURE_LIVE]);
    Ranking ranking = ranking_start();

    for (size_t i = 0; i < array_size(peak); i++) {
        Share share = *ARRAY_AT(Share, peak, i);
        Long born = MIN(share.blocks, after[share.context].blocks) - before[share.context].blocks;

        if (share.bytes / MAPPED_APART < share.blocks)
            *freed += MAX(share.bytes - after[share.context].bytes, 0);
        if (born > 0)
            ranking_add(&ranking, ranking_label(share.context), (Share){share.context, born, born});
    }
    platform_release(before);
    platform_release(after);
    return ranking_finish(&ranking);
}

/* An allocator that fills its heap in order puts blocks that are born by turns side by side. */
static void infer(Array *findings, const Profile *profile)
{
    Array *half_way = usage_half_way(&profile->histories[RESOURCE_HEAP],
                                     usage_total(profile->measures[MEASURE_PEAK]).bytes);
    Long freed = 0;
    Array *ranks = usage_total(half_way).blocks ? rank_survivors(profile, half_way, &freed) : NULL;
    const Rank *most = array_size(ranks) ? array_at(ranks, 0) : NULL;

    if (most && most->blocks >= LEAST_PINNING_BLOCKS / 2 && freed >= LEAST_PINNED) {
        Array *live = array_copy(profile->measures[MEASURE_LIVE]);

        findings_add(findings, FINDING_PINNED, MEASURE_PINNED,
                     usage_take_labelled(live, most->label, ranking_label))
            ->amount.bytes = freed;
        array_delete(live);
    }
    array_delete(ranks);
    array_delete(half_way);
}

void pinning_find(Array *findings, const Profile *profile)
{
    /* The measure is then of the holes that the interpreter has made as it shut down. */
    if (profile->is_finished_job && interpreter_is_present())
        return;
    if (array_size(profile->measures[MEASURE_PINNED]))
        find_measured(findings, profile);
    else if (pinning_is_unmeasured(profile) && !pools_are_in_use)
        infer(findings, profile);
}
