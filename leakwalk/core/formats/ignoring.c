#include "core/formats/ignoring.h"

#include "core/blame/view.h"

static bool is_ignored(ContextId context)
{
    enum { UNKNOWN, COUNTED, IGNORED };
    static Table verdicts;
    uint8_t *verdict = TABLE_REACH(uint8_t, verdicts, context);

    *verdict = *verdict ?: view_is_ignored(context) ? IGNORED : COUNTED;
    return *verdict == IGNORED;
}

/* Gives the bytes that it took out. */
static Long ignore_in_usage(Array *usage)
{
    Long bytes = 0;
    size_t kept = 0;

    for (size_t i = 0; i < array_size(usage); i++) {
        Share share = *ARRAY_AT(Share, usage, i);

        if (is_ignored(share.context))
            bytes += share.bytes;
        else
            *ARRAY_AT(Share, usage, kept++) = share;
    }
    if (usage)
        array_truncate(usage, kept);
    return bytes;
}

/* A snapshot that has only totals cannot be corrected, and so is dropped. The last always has more.
 */
static void ignore_in_snapshots(Profile *profile)
{
    Array *snapshots = profile->snapshots;

    profile->own_usages = profile->own_usages ?: NEW_ARRAY(PackedUsage *);
    for (size_t i = array_size(snapshots); i-- > 0;) {
        Snapshot *snapshot = ARRAY_AT(Snapshot, snapshots, i);

        if (!snapshot->usage) {
            if (array_size(snapshots) > 1)
                array_remove(snapshots, i);
            continue;
        }
        Array *usage = usage_unpack(snapshot->usage);
        ULong ignored = ignore_in_usage(usage);
        snapshot->totals.heap -= MIN(ignored, snapshot->totals.heap);
        snapshot->usage = usage_pack_all(usage, NULL);
        array_add(profile->own_usages, &snapshot->usage);
        array_delete(usage);
    }
}

static void ignore_in_chains(Array *chains)
{
    for (size_t i = array_size(chains); i-- > 0;) {
        Array *usage = array_copy(ARRAY_AT(Chain, chains, i)->held.usage);

        ignore_in_usage(usage);
        if (!array_size(usage))
            array_remove(chains, i);
        array_delete(usage);
    }
}

static void ignore_in_groups(Array *groups)
{
    size_t kept = 0;

    for (size_t i = 0; i < array_size(groups); i++) {
        if (!is_ignored(ARRAY_AT(UseGroup, groups, i)->share.context))
            *ARRAY_AT(UseGroup, groups, kept++) = *ARRAY_AT(UseGroup, groups, i);
    }
    if (groups)
        array_truncate(groups, kept);
}

/* Frees are charged to the stack that freed, so those stay. */
void ignore_in_profile(Profile *profile)
{
    if (!rules_exist(RULE_IGNORE_FN))
        return;
    for (Measure measure = 0; measure < MEASURES; measure++) {
        if (measure != MEASURE_FREED && measure_resource(measure) == RESOURCE_HEAP)
            ignore_in_usage(profile->measures[measure]);
    }
    ignore_in_usage(profile->lost_through);
    ignore_in_snapshots(profile);
    ignore_in_groups(profile->use.groups);
}

void ignore_in_file(ProfileFile *file)
{
    ignore_in_profile(&file->profile);
    if (rules_exist(RULE_IGNORE_FN))
        ignore_in_chains(file->chains);
}

void ignore_in_graph(Graph *graph)
{
    for (unsigned id = 0; rules_exist(RULE_IGNORE_FN) && id < graph->origins.count; id++) {
        Origin *origin = TABLE_AT(Origin, graph->origins, id);

        origin->is_ignored |= is_ignored(origin->context);
    }
}
