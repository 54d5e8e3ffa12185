#include "core/verdict/growing_stacks.h"

#include "core/blame/growth.h"
#include "core/blame/labels.h"
#include "core/blame/thresholds.h"
#include "core/verdict/headlines.h"

/* The search recurses once for each split, and the tool's stack is small. */
enum { MOST_SPLITS = 16 };

#define NOTHING FINDING_KINDS

typedef struct {
    Series series, counts; /* Of bytes and of blocks. */
    Share live, peak;
    Long lost, bound;
    View view; /* How far the search has come. */
} Stack;

typedef struct {
    const Profile *profile;
    const History *history;
    Array *findings;
    Long least_steady, least_pile;
    Long least_repeated; /* 0 if the work is steady, and so needs no such test. */
    bool is_loading;
    Table stacks;        /* Of Stack. */
    unsigned *number_of; /* By context, plus 1. */
    Long bound;          /* Of all the stacks' gains. */
    HashTable lines;     /* Of Part, once they are needed. */
} Search;

/* Some stacks that agree as far as the search has come. */
typedef struct {
    Array *stacks; /* Of Stack *. */
    Growth growth;
    Share live, peak;
    FindingKind kind;
    bool may_gain;
    Long items, most_of_a_stack; /* Blocks, mappings or descriptors, when it had most. */
    bool gain_is_estimated;      /* From its blocks. */
    Long added_blocks;           /* As a finding's. */
    Long range;                  /* The most that it rose in the second half. */
} Group;

/* What a job that frees little has gained is its product, and not a side effect. */
static bool is_loading(const Profile *profile, Resource resource)
{
    Measure measure = resource == RESOURCE_HEAP ? MEASURE_PEAK : measure_of(resource);

    return profile->is_finished_job &&
           (ULong)usage_total(profile->measures[measure]).blocks * 100 >=
               profile->histories[resource].work * MOST_KEPT_PERCENT;
}

static Long least_gain(const Profile *profile, Resource resource, FindingKind kind, bool is_steady)
{
    const History *history = &profile->histories[resource];
    Long least = least_gains[resource].piled_up;

    if (kind == FINDING_GROWING) {
        if (!is_steady)
            return 0;
        least = least_gains[resource].steady;
    } else if (!history->work || (profile->run.counts_pages && resource == RESOURCE_HEAP)) {
        return 0; /* With --pages-as-heap, every library would look like a pile. */
    } else if (is_steady) {
        least = MIN(least, SHOWN_TIMES_LEAST * least_gains[resource].steady);
    }
    if (resource == RESOURCE_HEAP)
        least = MAX(least, (Long)MIN(profile->run.sample_bytes, UINT32_MAX) * LEAST_SAMPLED_BLOCKS);
    return least;
}

static bool is_under_steady_work(const Profile *profile, Resource resource)
{
    return work_is_steady(&profile->histories[resource]) && !is_loading(profile, resource);
}

Long least_gain_for(const Profile *profile, Resource resource, FindingKind kind)
{
    return least_gain(profile, resource, kind, is_under_steady_work(profile, resource));
}

static Stack *stack_of(Search *search, ContextId context)
{
    unsigned *number = &search->number_of[context];

    if (!*number) {
        *number = search->stacks.count + 1;
        *TABLE_REACH(Stack, search->stacks, *number - 1) =
            (Stack){.live.context = context, .peak.context = context};
    }
    return TABLE_AT(Stack, search->stacks, *number - 1);
}

static void add_share(Share *sum, Share share)
{
    sum->bytes += share.bytes;
    sum->blocks += share.blocks;
}

/* A history has the stacks that --ignore-fn leaves out, if the recorder knew no names. */
static void read_samples(Search *search)
{
    bool may_ignore = rules_exist(RULE_IGNORE_FN) && search->history->resource == RESOURCE_HEAP;

    for (unsigned sample = 0; sample < search->history->count; sample++) {
        Array *usage = usage_unpack(search->history->samples[sample].usage);

        for (size_t i = 0; i < array_size(usage); i++) {
            const Share *share = ARRAY_AT(Share, usage, i);

            if (may_ignore && view_is_ignored(share->context))
                continue;
            stack_of(search, share->context)->series.at[sample] += share->bytes;
            stack_of(search, share->context)->counts.at[sample] += share->blocks;
        }
        array_delete(usage);
    }
}

static void read_measure(Search *search, Measure measure)
{
    const Array *usage = search->profile->measures[measure];

    for (size_t i = 0; i < array_size(usage); i++) {
        Share share = *ARRAY_AT(Share, usage, i);
        Stack *stack = stack_of(search, share.context);

        if (measure == MEASURE_LEAKED)
            stack->lost += share.bytes;
        else
            add_share(measure == MEASURE_PEAK ? &stack->peak : &stack->live, share);
    }
}

static Long least_of_all(const Search *search)
{
    return search->least_steady ?: search->least_repeated ?: search->least_pile;
}

/* Takes the most that some stacks can have gained. Threads need no gain. */
static bool may_be_finding(const Search *search, Long bound)
{
    return bound >= least_of_all(search) || search->history->resource == RESOURCE_THREADS;
}

static Long bound_of(const Array *stacks)
{
    Long bound = 0;

    for (size_t i = 0; i < array_size(stacks); i++)
        bound += (*ARRAY_AT(Stack *, stacks, i))->bound;
    return bound;
}

static bool is_near_size(const Group *group, Share amount)
{
    return amount.bytes >= group->growth.size - group->growth.size / NEARLY;
}

/* A few blocks may be the buffers of the request that a sample happened to meet. */
static bool gain_is_telling(const Search *search, const Group *group)
{
    return !search->is_loading && group->items >= MANY_ITEMS;
}

static bool has_grown_since_start_up(const Search *search, const Group *group)
{
    return search->least_repeated && gain_is_telling(search, group) &&
           group->growth.repeated_gain >= search->least_repeated && group->growth.has_lasted;
}

static bool is_pile(const Search *search, const Group *group)
{
    const Growth *growth = &group->growth;

    /* A thread that has ended and is not joined is waste, whenever that was. */
    if (search->history->resource == RESOURCE_THREADS)
        return group->live.blocks >= MANY_ITEMS;
    if (!search->least_pile || growth->gain < search->least_pile || !growth->has_lasted ||
        (growth->is_of_start_up && !search->profile->is_finished_job))
        return false;
    if (group->items >= MANY_ITEMS)
        return growth->is_recent;
    /* What rose more often than it has blocks was reallocated. */
    if (growth->rises >= ARRAY_RISES && growth->rises > group->items)
        return growth->is_recent || growth->may_double;
    /* A pool's chunks come from whichever stack finds it empty. */
    bool is_large = growth->gain >= SHOWN_TIMES_LEAST * search->least_pile;

    return (is_large ? group->items : group->most_of_a_stack) >= ARRAY_RISES && growth->is_recent;
}

/* A cache whose entries vary in size hides a leak of its own stack in bytes, but not in blocks. The
 * bytes must leave room for the gain, or the cache is one of bounded size whose entries shrink. */
static void judge_counts(const Search *search, Group *group, const Series *counts)
{
    Growth counted = growth_of(counts, search->history, 0);

    if (counted.gain < MANY_ITEMS)
        return;
    /* The cache has filled, and its bytes only wander. */
    if (!counted.is_recent && group->growth.gain < group->growth.size / CLEAR_PART_OF_SIZE) {
        group->growth.is_recent = false;
        group->growth.steady_gain = group->growth.repeated_gain = 0;
        return;
    }
    if (counted.size >= MIXED_TIMES_GAIN * counted.gain)
        group->added_blocks = counted.gain;
    group->gain_is_estimated = !group->growth.steady_gain && group->added_blocks;
    if (group->gain_is_estimated)
        group->growth.steady_gain =
            MIN(group->growth.size / counted.size * counted.steady_gain, group->range);
}

static Group judge(const Search *search, Array *stacks)
{
    Group group = {.stacks = stacks, .kind = NOTHING};
    Series series = {0};
    Series counts = {0};
    Long lost = 0;

    for (size_t i = 0; i < array_size(stacks); i++) {
        const Stack *stack = *ARRAY_AT(Stack *, stacks, i);

        for (unsigned sample = 0; sample < search->history->count; sample++) {
            series.at[sample] += stack->series.at[sample];
            counts.at[sample] += stack->counts.at[sample];
            group.most_of_a_stack = MAX(group.most_of_a_stack, stack->counts.at[sample]);
            group.items = MAX(group.items, counts.at[sample]);
        }
        add_share(&group.live, stack->live);
        add_share(&group.peak, stack->peak);
        group.most_of_a_stack = MAX(group.most_of_a_stack, stack->live.blocks);
        lost += stack->lost;
    }
    group.items = MAX(group.items, MAX(group.live.blocks, group.peak.blocks));
    group.growth = growth_of(
        &series, search->history,
        search->history->resource == RESOURCE_HEAP ? search->profile->run.sample_bytes : 0);
    group.range = growth_bound(&series, search->history);
    if (search->history->resource == RESOURCE_HEAP && !search->profile->run.sample_bytes)
        judge_counts(search, &group, &counts);
    group.may_gain = bound_of(stacks) >= least_of_all(search);
    /* What is lost is a finding of its own. */
    if (lost && lost + lost / NEARLY >= MAX(group.growth.gain, group.growth.steady_gain))
        return group;
    if (search->least_steady && group.growth.steady_gain >= search->least_steady)
        group.kind = FINDING_GROWING;
    else if (has_grown_since_start_up(search, &group) || is_pile(search, &group))
        group.kind = FINDING_PILED_UP;
    return group;
}

/* The amounts of one moment: the end, or else the heap's peak, or else the group's own highest
 * sample, which in an old file has no number of blocks. */
static Array *usage_of(const Search *search, const Group *group, Measure *measure)
{
    Resource resource = search->history->resource;
    Array *usage = NEW_ARRAY(Share);
    bool is_live = is_near_size(group, group->live) || resource == RESOURCE_THREADS;
    unsigned highest = search->history->count - 1;

    *measure = is_live || resource != RESOURCE_HEAP ? measure_of(resource) : MEASURE_PEAK;
    for (; !is_live && highest; highest--) {
        Long bytes = 0;

        for (size_t i = 0; i < array_size(group->stacks); i++)
            bytes += (*ARRAY_AT(Stack *, group->stacks, i))->series.at[highest];
        if (bytes == group->growth.size)
            break;
    }
    for (size_t i = 0; i < array_size(group->stacks); i++) {
        const Stack *stack = *ARRAY_AT(Stack *, group->stacks, i);
        Share share = is_live ? stack->live : stack->peak;

        if (!is_live && !is_near_size(group, group->peak)) {
            share.bytes = stack->series.at[highest];
            share.blocks =
                resource_names[resource].has_bytes ? stack->counts.at[highest] : share.bytes;
        }
        usage_add(usage, share.context, share.bytes, share.blocks);
    }
    return usage;
}

/* `split_at` is the frame that set the group apart from the rest of its line, or NULL. */
static void add_finding(const Search *search, const Group *group, const char *split_at)
{
    Measure measure;
    Array *usage = usage_of(search, group, &measure);

    if (!array_size(usage)) {
        array_delete(usage);
        return;
    }
    Finding *finding = findings_add(search->findings, group->kind, measure, usage);

    finding->was_freed = !is_near_size(group, group->live);
    finding->gain = MAX(group->growth.gain, group->growth.steady_gain);
    finding->added_blocks = group->added_blocks;
    finding->is_steady =
        group->kind == FINDING_GROWING ||
        (has_grown_since_start_up(search, group) && group->growth.repeated_rises >= ARRAY_RISES);
    /* A runtime that starts last maps its whole heap at the very end, and that tells nothing. */
    if (gain_is_telling(search, group))
        finding->telling_gain =
            MAX(group->growth.repeated_gain,
                finding->resource == RESOURCE_HEAP ? group->growth.final_gain : 0);
    /* Memory that a job has gained may be its result, however steadily it came. */
    if (search->profile->is_finished_job && resource_names[finding->resource].has_bytes)
        finding->kind = FINDING_PILED_UP;
    if (group->kind == FINDING_GROWING && group->growth.milliseconds) {
        finding->per_second = growth_per_second(&group->growth);
        finding->rate_is_sure = growth_rate_is_sure(&group->growth);
    }
    for (View view = finding->headline; split_at && view_frame(view); view = view_outer(view)) {
        if (label_frame(view_frame(view)) == split_at &&
            headline_could_be(view_frame(view), view_frame(finding->headline))) {
            finding->headline = view;
            break;
        }
    }
}

typedef struct {
    HashNode node; /* Keyed by label, or by 0 for the stacks that have ended. */
    Array *stacks;
} Part;

static void add_to_part(HashTable *parts, Stack *stack, View view)
{
    Part *part =
        HASH_NODE(Part, *parts, view_frame(view) ? (uintptr_t)label_frame(view_frame(view)) : 0);

    part->stacks = part->stacks ?: NEW_ARRAY(Stack *);
    array_add(part->stacks, &stack);
}

static void delete_parts(HashTable *parts)
{
    for (unsigned i = 0; i < parts->count; i++)
        array_delete(HASH_AT(Part, *parts, i)->stacks);
    hash_destroy(parts);
}

/* By the next frame in which they differ. There are fewer than two parts if there is none. */
static HashTable split(const Array *stacks)
{
    HashTable parts = {0};

    while (array_size(stacks) > 1) {
        for (size_t i = 0; i < array_size(stacks); i++) {
            Stack *stack = *ARRAY_AT(Stack *, stacks, i);

            add_to_part(&parts, stack, stack->view);
            if (view_frame(stack->view))
                stack->view = view_outer(stack->view);
        }
        if (parts.count != 1 || !HASH_AT(Part, parts, 0)->node.key)
            break;
        delete_parts(&parts);
    }
    return parts;
}

/* What some findings have between them. */
typedef struct {
    Long size, gain, late_gain;
} Found;

/* Parts stand for their group if they have most of its growth, and clearly less of its size. The
 * rest is then a cache, or what a start-up has left. */
static bool parts_stand_for(const Group *group, Found whole, Found parts)
{
    double share = (double)parts.gain / (double)MAX(whole.gain, 1);

    if (group->gain_is_estimated)
        share = parts.gain > 0;
    else if (group->kind == FINDING_PILED_UP && group->growth.is_recent)
        share = (double)parts.late_gain / (double)MAX(whole.late_gain, 1);
    return 2 * share > 1 &&
           2 * MIN(share, 1) * (double)whole.size > MIXED_TIMES_GAIN * (double)parts.size;
}

static Found search_group(const Search *search, Array *stacks, Long parents_range,
                          const char *split_at, unsigned splits)
{
    Group group = judge(search, stacks);
    Found whole = {group.growth.size, MAX(group.growth.gain, group.growth.steady_gain),
                   group.growth.late_gain};
    Found found = {0};
    size_t first = array_size(search->findings);

    /* It has only taken over from another caller, as when a cache's first entries are replaced. */
    if (whole.gain / 2 > parents_range)
        return found;
    HashTable parts = group.may_gain && splits < MOST_SPLITS ? split(stacks) : (HashTable){0};

    for (unsigned i = 0; parts.count > 1 && i < parts.count; i++) {
        const Part *part = HASH_AT(Part, parts, i);
        Found more = search_group(search, part->stacks, group.range, (const char *)part->node.key,
                                  splits + 1);

        found = (Found){found.size + more.size, found.gain + more.gain,
                        found.late_gain + more.late_gain};
    }
    delete_parts(&parts);
    if (group.kind == NOTHING || parts_stand_for(&group, whole, found))
        return found;
    findings_truncate(search->findings, first);
    add_finding(search, &group, split_at);
    return whole;
}

/* A leak can be spread over many lines, each of which is too small to show. */
static void search_whole(const Search *search, const HashTable *lines)
{
    Array *gaining = NEW_ARRAY(Stack *);
    Array *all = NEW_ARRAY(Stack *);
    unsigned count = 0;

    for (unsigned i = 0; i < lines->count; i++) {
        Array *stacks = HASH_AT(Part, *lines, i)->stacks;

        array_add_many(all, stacks->elements, stacks->count);
        Growth growth = bound_of(stacks) ? judge(search, stacks).growth : (Growth){0};

        if (growth.gain && growth.rises >= ARRAY_RISES) {
            array_add_many(gaining, stacks->elements, stacks->count);
            count++;
        }
    }
    Group group = judge(search, gaining);

    if (count > 1 && group.kind != NOTHING && judge(search, all).kind != NOTHING)
        add_finding(search, &group, NULL);
    if (array_size(search->findings))
        ARRAY_AT(Finding, search->findings, 0)->other_lines = count - 1;
    array_delete(gaining);
    array_delete(all);
}

/* Names cost most, and a stack that has nothing in the second half needs none. */
static void group_by_line(Search *search)
{
    size_t half = history_half_way(search->history) - search->history->samples;

    for (unsigned i = 0; i < search->stacks.count; i++) {
        Stack *stack = TABLE_AT(Stack, search->stacks, i);

        if (stack->bound || stack->series.at[half] || stack->live.blocks)
            add_to_part(&search->lines, stack, headline_of(stack->live.context));
    }
}

static void search_line(const Search *search, Array *stacks)
{
    if (!may_be_finding(search, bound_of(stacks)))
        return;
    for (size_t i = 0; i < array_size(stacks); i++) {
        Stack *stack = *ARRAY_AT(Stack *, stacks, i);

        stack->view = view_to_depth(view_for_lists(stack->live.context), GROUPING_DEPTH);
    }
    search_group(search, stacks, INT64_MAX, NULL, 0);
}

static void search_lines(Search *search)
{
    if (!search->lines.count)
        group_by_line(search);
    for (unsigned i = 0; i < search->lines.count; i++)
        search_line(search, HASH_AT(Part, search->lines, i)->stacks);
    if (!array_size(search->findings) && search->history->resource == RESOURCE_HEAP &&
        work_is_steady(search->history))
        search_whole(search, &search->lines);
}

/* Gives their sum. */
static Long find_bounds(const Search *search)
{
    Long sum = 0;

    for (unsigned i = 0; i < search->stacks.count; i++) {
        Stack *stack = TABLE_AT(Stack, search->stacks, i);

        sum += stack->bound = growth_bound(&stack->series, search->history);
    }
    return sum;
}

/* Gives whether anything can be found. */
static bool set_least_gains(Search *search, bool looks_ahead)
{
    const Profile *profile = search->profile;
    Resource resource = search->history->resource;
    bool is_steady =
        looks_ahead ? work_is_settling(search->history) : is_under_steady_work(profile, resource);
    unsigned keenness = looks_ahead ? 2 : 1;

    search->least_steady = least_gain(profile, resource, FINDING_GROWING, is_steady) / keenness;
    search->least_pile = least_gain(profile, resource, FINDING_PILED_UP, is_steady) / keenness;
    search->least_repeated = 0;
    if (!search->history->count || (!search->least_steady && !search->least_pile))
        return false;
    if (!search->least_steady && resource == RESOURCE_HEAP && !search->is_loading)
        search->least_repeated = least_gain(profile, resource, FINDING_PILED_UP, true) / keenness;
    return true;
}

static void read_stacks(Search *search)
{
    Resource resource = search->history->resource;

    search->number_of = NEW_ZEROED(unsigned, contexts_end());
    read_samples(search);
    read_measure(search, measure_of(resource));
    if (resource == RESOURCE_HEAP) {
        read_measure(search, MEASURE_PEAK);
        read_measure(search, MEASURE_LEAKED);
    }
    search->bound = find_bounds(search);
}

static Array *find(Search *search, bool looks_ahead)
{
    search->findings = NEW_ARRAY(Finding);
    if (!set_least_gains(search, looks_ahead))
        return search->findings;
    if (!search->number_of)
        read_stacks(search);
    /* Lines need names, which cost far more than this. */
    if (may_be_finding(search, search->bound))
        search_lines(search);
    return search->findings;
}

Array *growing_stacks_find(const Profile *profile, Resource resource, Array **ahead)
{
    Search search = {profile, &profile->histories[resource],
                     .is_loading = is_loading(profile, resource)};
    Array *findings = find(&search, false);

    if (ahead)
        *ahead = find(&search, true);
    delete_parts(&search.lines);
    table_destroy(&search.stacks);
    platform_release(search.number_of);
    return findings;
}
