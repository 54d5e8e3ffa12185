#include "core/verdict/finding_rules.h"

#include "core/blame/loader.h"
#include "core/blame/trends.h"
#include "core/verdict/rises.h"

enum { KIB = 1 << 10, MIB = 1 << 20 };
enum { MOST_OF_A_KIND = 3, LINES_EXAMINED = 8, LEAST_STEPS = 4 };

/* Below these, a line is no finding. */
static const struct {
    Long growing, piled_up; /* In the resource's unit. */
    Long items;             /* A line with fewer has piled up only if it grew in several steps. */
    Long weight;            /* What one unit counts for, in bytes, when findings are ranked. */
} limits[RESOURCES] = {
    [RESOURCE_HEAP] = {64 * KIB, 512 * KIB, 100, 1},
    [RESOURCE_ANONYMOUS] = {256 * KIB, 2 * MIB, 10, 1},
    [RESOURCE_FILES] = {256 * KIB, 2 * MIB, 10, 1},
    [RESOURCE_THREADS] = {8, 8, 8, MIB},
    [RESOURCE_DESCRIPTORS] = {10, 20, 20, 64 * KIB},
};

static Finding *finding_of(const Array *findings, Resource resource, const char *line)
{
    for (size_t i = 0; i < array_size(findings); i++) {
        Finding *finding = ARRAY_AT(Finding, findings, i);

        if (finding->resource == resource && finding->line == line)
            return finding;
    }
    return NULL;
}

static Finding *add_finding(Array *findings, FindingKind kind, Measure measure, const Rank *rank)
{
    array_add(findings, &(Finding){kind, measure_resource(measure), measure,
                                   (Share){rank->largest.context, rank->bytes, rank->blocks},
                                   .line = rank->label, .stacks = rank->stacks});
    return array_last(findings);
}

static const Rank *rank_of(const Array *ranks, const char *line)
{
    for (size_t i = 0; i < array_size(ranks); i++) {
        if (ARRAY_AT(Rank, ranks, i)->label == line)
            return ARRAY_AT(Rank, ranks, i);
    }
    return NULL;
}

/* What is lost once, at the start or the end, does not make a process grow. */
static void find_lost(Array *findings, const Profile *profile,
                      bool (*is_suppressed)(ContextId lost))
{
    enum { LEAST_TIMES = 10, MOST_LINES = 100 };
    const Array *definite = profile->measures[MEASURE_FIRST_KIND + LEAK_DEFINITE];

    if (!definite)
        return;
    Array *usage = array_copy(definite);
    for (size_t i = 0; i < array_size(profile->lost_through); i++)
        array_add(usage, array_at(profile->lost_through, i));
    Array *ranks = ranking_of(usage);
    Array *heads = ranking_of(definite);
    for (size_t i = 0, found = 0; i < MIN(array_size(ranks), MOST_LINES) && found < MOST_OF_A_KIND;
         i++) {
        const Rank *rank = ARRAY_AT(Rank, ranks, i);
        const Rank *head = rank_of(heads, rank->label);

        if (((head && head->blocks >= LEAST_TIMES && rank->bytes >= 4 * KIB) ||
             rank->bytes >= MIB) &&
            !(is_suppressed && is_suppressed(rank->largest.context))) {
            add_finding(findings, FINDING_LOST, MEASURE_LEAKED, rank);
            found++;
        }
    }
    array_delete(ranks);
    array_delete(heads);
    array_delete(usage);
}

/* `lost_ranks` charges each lost block to its own line, and not to the line of the lost block that
 * points to it. */
static bool is_mostly_lost(const Array *lost_ranks, const Rank *rank)
{
    const Rank *lost = rank_of(lost_ranks, rank->label);

    return lost && lost->bytes > rank->bytes / 2;
}

typedef struct {
    Array *findings;
    const Profile *profile;
    Measure measure;
    const Array *ranks; /* Of that measure. */
    const Array *lost_ranks;
} Search;

/* A trend counts only if its history spans a second, since any start-up looks like steady growth.
 * Nor does it count if the program has long been idle, which a history does not show. */
static bool trends_count(const Profile *profile, const History *history)
{
    enum { LEAST_MS = 1000 };
    ULong latest = history->count ? history->samples[history->count - 1].milliseconds : 0;

    return latest >= history->samples[0].milliseconds + LEAST_MS &&
           !profile_is_long_after(profile, latest);
}

static void find_growing(const Search *search, const Array *trends)
{
    Resource resource = measure_resource(search->measure);

    if (!trends_count(search->profile, &search->profile->histories[resource]))
        return;
    for (size_t i = 0; i < MIN(array_size(trends), MOST_OF_A_KIND); i++) {
        const Trend *trend = ARRAY_AT(Trend, trends, i);
        const Rank *rank = rank_of(search->ranks, trend->label);
        Finding *finding = finding_of(search->findings, resource, trend->label);

        if (!finding && rank && rank->bytes >= limits[resource].growing &&
            !is_mostly_lost(search->lost_ranks, rank))
            finding = add_finding(search->findings, FINDING_GROWING, search->measure, rank);
        if (finding)
            finding->per_second = trend->bytes_per_second;
    }
}

/* Mappings that the loader makes are no leak: plug-ins take several each, and are meant to stay. */
static bool loads_libraries(const Rank *rank)
{
    return frame_has_role(view_frame(view_whole(rank->largest.context, 1)), ROLE_LIBRARY);
}

static bool is_pile(const Search *search, const Rank *rank, const Rise *rise)
{
    Resource resource = measure_resource(search->measure);
    bool came_in_steps = rise->steps >= LEAST_STEPS;

    if (resource ==
        RESOURCE_THREADS) /* A thread that has ended and is not joined is always waste. */
        return true;
    if (resource != RESOURCE_HEAP && resource_names[resource].has_bytes && loads_libraries(rank))
        return false;
    if (rise->has_levelled_off || (rank->blocks < limits[resource].items && !came_in_steps))
        return false;
    return search->measure != MEASURE_PEAK ||
           (came_in_steps && rise->was_near_size && !rise->was_freed_soon);
}

/* `all_piles` is the bytes of all the lines that have piled up. It matters because one object often
 * consists of blocks from several lines. */
static bool is_large_share(const Search *search, const Rise *pile, Long all_piles)
{
    Long total = usage_total(search->profile->measures[search->measure]).bytes;
    bool is_large = pile->size >= 4 * MIB;

    return measure_resource(search->measure) != RESOURCE_HEAP || pile->size >= total / 5 ||
           (pile->size >= total / 10 && (is_large || all_piles >= total / 2)) ||
           (is_large && pile->steps >= LEAST_STEPS);
}

static void find_piles(const Search *search)
{
    Resource resource = measure_resource(search->measure);
    Rise rises[LINES_EXAMINED];
    bool are_piles[LINES_EXAMINED];
    Long all_piles = 0;
    unsigned count = 0;

    for (; count < MIN(array_size(search->ranks), LINES_EXAMINED); count++) {
        const Rank *rank = ARRAY_AT(Rank, search->ranks, count);

        if (rank->bytes < limits[resource].piled_up)
            break;
        rises[count] = (Rise){.line = rank->label, .size = rank->bytes};
    }
    rises_measure(rises, count, search->profile, resource);
    for (unsigned i = 0; i < count; i++) {
        const Rank *rank = ARRAY_AT(Rank, search->ranks, i);

        are_piles[i] =
            is_pile(search, rank, &rises[i]) && !is_mostly_lost(search->lost_ranks, rank);
        all_piles += are_piles[i] ? rank->bytes : 0;
    }
    for (unsigned i = 0, found = 0; i < count && found < MOST_OF_A_KIND; i++) {
        const Rank *rank = ARRAY_AT(Rank, search->ranks, i);

        if (!are_piles[i] || !is_large_share(search, &rises[i], all_piles))
            continue;
        found++;
        if (!finding_of(search->findings, resource, rank->label))
            add_finding(search->findings, FINDING_PILED_UP, search->measure, rank);
    }
}

/* Whether to examine the peak, because the program freed its leak as it ended. A program that only
 * builds something and frees it is left out: a service does far more work than its peak has blocks.
 */
static bool has_tidied_up(const Profile *profile)
{
    enum { LEAST_WORK_FOR_A_BLOCK = 5 };
    Share peak = usage_total(profile->measures[MEASURE_PEAK]);

    return usage_total(profile->measures[MEASURE_LIVE]).bytes < peak.bytes / 2 &&
           profile_work(profile) / LEAST_WORK_FOR_A_BLOCK >= (ULong)peak.blocks;
}

/* With no trends, only piles are looked for. */
static void search_measure(Array *findings, const Profile *profile, Measure measure,
                           const Array *trends)
{
    bool is_heap = measure_resource(measure) == RESOURCE_HEAP;
    Array *ranks = ranking_of(profile->measures[measure]);
    Array *lost_ranks = ranking_of(is_heap ? profile->measures[MEASURE_LEAKED] : NULL);
    Search search = {findings, profile, measure, ranks, lost_ranks};

    find_growing(&search, trends);
    if (!is_heap ||
        !profile->run
             .counts_pages) /* With --pages-as-heap, every library would look like a pile. */
        find_piles(&search);
    array_delete(ranks);
    array_delete(lost_ranks);
}

static void find_pinned(Array *findings, const Profile *profile)
{
    enum { LEAST_BLOCKS = 16, LEAST_TIMES_OWN_SIZE = 4 };
    const Array *live = profile->measures[MEASURE_LIVE];
    Array *ranks = ranking_of(profile->measures[MEASURE_PINNED]);
    Array *live_ranks = ranking_of(array_size(ranks) ? live : NULL);

    for (size_t i = 0; i < MIN(array_size(ranks), MOST_OF_A_KIND); i++) {
        const Rank *rank = ARRAY_AT(Rank, ranks, i);
        const Rank *own = rank_of(live_ranks, rank->label);

        if (own && rank->bytes >= MAX(4 * MIB, usage_total(live).bytes / 4) &&
            rank->blocks >= LEAST_BLOCKS && rank->bytes / LEAST_TIMES_OWN_SIZE >= own->bytes)
            add_finding(findings, FINDING_PINNED, MEASURE_PINNED, rank);
    }
    array_delete(ranks);
    array_delete(live_ranks);
}

Long profile_most_resident(const Profile *profile)
{
    ULong most = 0;

    for (size_t i = 0; i < array_size(profile->readings); i++) {
        Resident resident = ARRAY_AT(ProcessReading, profile->readings, i)->resident;

        most = MAX(most, resident.bytes - resident.of_files);
    }
    return (Long)most;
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
    if (rest >= 16 * MIB && rest > (double)resident * 2 / 3)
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

        if (finding->resource == RESOURCE_HEAP && context_is_in_loader(finding->amount.context))
            array_remove(findings, i);
    }
}

static int largest_first(const void *first, const void *second)
{
    const Finding *one = first;
    const Finding *other = second;

    return THREE_WAY((double)other->amount.bytes * (double)limits[other->resource].weight,
                     (double)one->amount.bytes * (double)limits[one->resource].weight);
}

Array *finding_rules_apply(const Profile *profile, const Array *heap_trends,
                           bool (*is_suppressed)(ContextId lost))
{
    Array *findings = NEW_ARRAY(Finding);

    find_lost(findings, profile, is_suppressed);
    search_measure(findings, profile, MEASURE_LIVE, heap_trends);
    if (has_tidied_up(profile))
        search_measure(findings, profile, MEASURE_PEAK, NULL);
    for (Resource resource = RESOURCE_FIRST_OTHER; resource < RESOURCES; resource++) {
        if (profile->run.counts_pages && resource_names[resource].has_bytes)
            continue;
        Array *trends = trends_find(&profile->histories[resource]);
        search_measure(findings, profile, measure_of(resource), trends);
        array_delete(trends);
    }
    drop_blocks_of_threads(findings);
    find_pinned(findings, profile);
    find_unexplained(findings, profile);
    array_sort(findings, largest_first);
    return findings;
}
