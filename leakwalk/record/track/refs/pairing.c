#include "record/track/refs/pairing.h"

#include "record/heap/heap.h"
#include "record/track/refs/matching.h"

/* What speaks for a rise and a fall being a pair. An answer must beat all others by the margin. */
enum {
    MARGIN = 10,
    FOR_RELEASE_IN_CALLER = 10, /* Of the function that takes it, which may have returned it. */
    FOR_RELEASE_IN_CREATOR = 20,
    FOR_BEING_STORED = 30,  /* And as much against, if the fall is in that caller. */
    FOR_BEING_NEAREST = 30, /* In the tree of calls. */
    FOR_SAME_CALL = 120,
    FOR_NEXT_RELEASE = 15,         /* Of the falls in that function. */
    FOR_COOCCURRENCE_IF_LIVE = 40, /* These two are if neither is ever without the other. */
    FOR_COOCCURRENCE = 100,
    FOR_KNOWN_PAIR = 200,
    AGAINST_LEAVING_ITS_CALL = -100,
    AGAINST_RELEASE_FIRST = -1000,
};

enum { MOST_PAIRED = 64 };

typedef struct {
    ContextSum total;
    const SourceNode *source; /* The taker or releaser. */
} LineSum;

/* One history. */
typedef struct {
    Array *acquires, *releases; /* Of Move. */
    Matching matching;
} LogLines;

typedef struct {
    HashNode node; /* Keyed by key_of. */
    unsigned logs;
    bool is_local;     /* Its function has released it, */
    bool is_immediate; /* with no step between. */
    Array *pairs;      /* Of Couple *: those that have been paired. NULL if none has. */
} LineStats;

typedef struct {
    HashNode node; /* Keyed by the rise's spot. */
    const SourceNode *release;
    unsigned together; /* In how many histories, the one as often as the other. */
    unsigned paired;
} PairStats;

struct Pairing {
    Arena *arena;
    Requesters *requesters;
    CounterId counter;
    ContextId birth;
    int for_cooccurrence;
    bool has_learnt;
    HashTable line_stats, pair_stats;
    Pairing *general; /* What all counters have shown, for a rise that this one's have not had. */
};

static bool came_with_block(const Pairing *pairing, ContextId context)
{
    return context == pairing->birth || context == CONTEXT_ROOT;
}

static uintptr_t key_of(const LineSum *line)
{
    return (uintptr_t)line->source + (line->total.sum > 0);
}

static LineStats *line_stats(Pairing *pairing, const LineSum *line)
{
    return HASH_NODE(LineStats, pairing->line_stats, key_of(line));
}

static bool pairs_differ(const void *first, const void *second)
{
    return ((const PairStats *)first)->release != ((const PairStats *)second)->release;
}

static PairStats *pair_stats(Pairing *pairing, const LineSum *acquire, const LineSum *release)
{
    PairStats wanted = {{(uintptr_t)acquire->source}, .release = release->source};

    return HASH_NODE_LIKE(PairStats, pairing->pair_stats, wanted, pairs_differ);
}

static const LineSum *sum_at(const Array *sums, unsigned index)
{
    return ARRAY_AT(LineSum, sums, index);
}

typedef struct {
    HashNode node; /* Keyed by a spot's address. */
    Long sum;
} Subtree;

/* A call that has released as many references as it has taken is innocent. */
static void drop_balanced_calls(Arena *arena, Array *sums)
{
    HashTable subtrees = {.arena = arena};
    size_t kept = 0;

    for (unsigned i = 0; i < array_size(sums); i++) {
        for (const SourceNode *source = sum_at(sums, i)->source; source->caller;
             source = source->caller)
            HASH_NODE(Subtree, subtrees, (uintptr_t)source)->sum += sum_at(sums, i)->total.sum;
    }
    for (unsigned i = 0; i < array_size(sums); i++) {
        const SourceNode *source = sum_at(sums, i)->source;

        while (source->caller && HASH_NODE(Subtree, subtrees, (uintptr_t)source)->sum)
            source = source->caller;
        if (!source->caller)
            *ARRAY_AT(LineSum, sums, kept++) = *sum_at(sums, i);
    }
    array_truncate(sums, kept);
    hash_destroy(&subtrees);
}

/* A line can step a count by several instructions, and by none if it frees the block. */
static void add_sum(Array *sums, HashTable *numbers, LineSum line)
{
    bool is_new;
    unsigned number = hash_number(numbers, key_of(&line), &is_new);

    if (is_new) {
        array_add(sums, &line);
        return;
    }
    ContextSum *total = &ARRAY_AT(LineSum, sums, number)->total;
    total->sum += line.total.sum;
    total->order =
        total->sum > 0 ? MIN(total->order, line.total.order) : MAX(total->order, line.total.order);
}

/* False if it cannot be solved. */
static bool sum_by_line(Pairing *pairing, RefLog log, LogLines *lines)
{
    Array *totals = ref_log_sums(log, pairing->counter);
    Array *sums = NEW_ARRAY_IN(pairing->arena, LineSum);
    HashTable numbers = {.arena = pairing->arena};
    bool is_whole = true;
    Long sum = 0;

    for (size_t i = 0; i < array_size(totals); i++) {
        ContextSum total = *ARRAY_AT(ContextSum, totals, i);
        const SourceNode *source =
            came_with_block(pairing, total.context)
                ? source_node_of(&pairing->requesters->tree, total.context)
                : requester_of(pairing->requesters, total.context, total.sum > 0);

        is_whole &= total.context != CONTEXT_UNKNOWN;
        sum += total.sum;
        add_sum(sums, &numbers, (LineSum){total, source});
    }
    hash_destroy(&numbers);
    array_delete(totals);
    if (ref_log_is_long(log))
        drop_balanced_calls(pairing->arena, sums);
    *lines = (LogLines){NEW_ARRAY_IN(pairing->arena, LineSum),
                        .releases = NEW_ARRAY_IN(pairing->arena, LineSum)};
    for (unsigned i = 0; i < array_size(sums); i++)
        array_add(sum_at(sums, i)->total.sum > 0 ? lines->acquires : lines->releases,
                  sum_at(sums, i));
    array_delete(sums);
    return is_whole && sum >= 0 &&
           MAX(array_size(lines->acquires), array_size(lines->releases)) <= MOST_PAIRED;
}

static void note_cooccurrence(Pairing *pairing, const LogLines *lines)
{
    for (unsigned r = 0; r < array_size(lines->releases); r++)
        line_stats(pairing, sum_at(lines->releases, r))->logs++;
    for (unsigned a = 0; a < array_size(lines->acquires); a++) {
        const LineSum *acquire = sum_at(lines->acquires, a);

        line_stats(pairing, acquire)->logs++;
        for (unsigned r = 0; r < array_size(lines->releases); r++) {
            const LineSum *release = sum_at(lines->releases, r);

            pair_stats(pairing, acquire, release)->together +=
                acquire->total.sum == -release->total.sum;
        }
    }
}

/* The depth of the innermost call that holds both, and whether the fall is in that very function.
 */
static unsigned nearness(const LineSum *acquire, const LineSum *release, bool *is_direct)
{
    const SourceNode *one = acquire->source;
    const SourceNode *other = release->source;

    climb_to_same_call(&one, &other);
    *is_direct = other == release->source;
    return other->depth;
}

static bool has_been_a_pair(const Pairing *pairing, const LineSum *acquire, const LineSum *release)
{
    const PairStats *pair = hash_find_like(
        &pairing->pair_stats,
        &(PairStats){{(uintptr_t)acquire->source}, .release = release->source}, pairs_differ);

    return pair && pair->paired;
}

static Pairing *best_informed(Pairing *pairing, const LineSum *acquire)
{
    return line_stats(pairing, acquire)->pairs ? pairing : pairing->general;
}

static int weigh_by_statistics(Pairing *pairing, const LineSum *acquire, const LineSum *release)
{
    const PairStats *pair = pair_stats(pairing, acquire, release);
    const LineStats *stats = line_stats(pairing, acquire);
    unsigned either = stats->logs + line_stats(pairing, release)->logs - pair->together;
    int weight = either ? (int)(pairing->for_cooccurrence * pair->together / either) : 0;

    if (!pairing->has_learnt)
        return weight;
    Pairing *informed = best_informed(pairing, acquire);
    if (has_been_a_pair(informed, acquire, release))
        return weight + FOR_KNOWN_PAIR;
    if (line_stats(informed, acquire)->is_local && !in_same_call(acquire->source, release->source))
        return weight + AGAINST_LEAVING_ITS_CALL;
    return weight;
}

static bool is_creators(const Pairing *pairing, const LogLines *lines, unsigned a)
{
    return came_with_block(pairing, sum_at(lines->acquires, a)->total.context) ||
           (a == 0 && counter_by_id(pairing->counter)->starts_at_zero);
}

static bool is_next_release(const LogLines *lines, const LineSum *acquire, const LineSum *release)
{
    for (unsigned r = 0; r < array_size(lines->releases); r++) {
        const LineSum *other = sum_at(lines->releases, r);

        if (other->total.order > acquire->total.order &&
            other->total.order < release->total.order &&
            in_same_call(other->source, release->source))
            return false;
    }
    return true;
}

/* A function that has made the block may be releasing that reference, and not one that it took. */
static void weigh_release(Pairing *pairing, LogLines *lines, unsigned r)
{
    const LineSum *release = sum_at(lines->releases, r);
    unsigned depths[MOST_PAIRED];
    bool is_direct[MOST_PAIRED];
    bool is_in_creator = false;
    unsigned deepest = 0;

    for (unsigned a = 0; a < lines->matching.acquires; a++) {
        const LineSum *acquire = sum_at(lines->acquires, a);

        depths[a] = nearness(acquire, release, &is_direct[a]);
        if (acquire->total.order < release->total.order)
            deepest = MAX(deepest, depths[a]);
        is_in_creator |= is_direct[a] && is_creators(pairing, lines, a);
    }
    for (unsigned a = 0; a < lines->matching.acquires; a++) {
        const LineSum *acquire = sum_at(lines->acquires, a);
        int weight = weigh_by_statistics(pairing, acquire, release);

        if (is_direct[a] && is_creators(pairing, lines, a))
            weight += FOR_RELEASE_IN_CREATOR;
        else if (!is_in_creator && in_same_call(acquire->source, release->source))
            weight +=
                FOR_SAME_CALL + (is_next_release(lines, acquire, release) ? FOR_NEXT_RELEASE : 0);
        else if (is_direct[a])
            weight += FOR_RELEASE_IN_CALLER;
        if (!came_with_block(pairing, acquire->total.context) &&
            requester_stores(pairing->requesters, acquire->source))
            weight += is_direct[a] ? -FOR_BEING_STORED : FOR_BEING_STORED;
        weight += depths[a] == deepest ? FOR_BEING_NEAREST : 0;
        weight += acquire->total.order >= release->total.order ? AGAINST_RELEASE_FIRST : 0;
        matching_link(&lines->matching, a, r)->weight = weight;
    }
}

static void solve(Pairing *pairing, LogLines *lines)
{
    Matching *matching = &lines->matching;

    *matching =
        matching_start(pairing->arena, array_size(lines->acquires), array_size(lines->releases));
    for (unsigned a = 0; a < matching->acquires; a++)
        matching->left[a] = sum_at(lines->acquires, a)->total.sum;
    for (unsigned r = 0; r < matching->releases; r++) {
        matching->wanted[r] = -sum_at(lines->releases, r)->total.sum;
        weigh_release(pairing, lines, r);
    }
    matching_solve(matching);
}

static void note_pair(Pairing *pairing, const LineSum *acquire, const LineSum *release)
{
    PairStats *pair = pair_stats(pairing, acquire, release);
    LineStats *stats = line_stats(pairing, acquire);

    stats->pairs = stats->pairs ?: NEW_ARRAY_IN(pairing->arena, PairStats *);
    if (!pair->paired++)
        array_add(stats->pairs, &pair);
    if (in_same_call(acquire->source, release->source)) {
        stats->is_local = true;
        stats->is_immediate |= release->total.order == acquire->total.order + 1;
    }
}

static void note_pairs(Pairing *learner, const LogLines *lines)
{
    for (unsigned a = 0; a < lines->matching.acquires; a++) {
        for (unsigned r = 0; r < lines->matching.releases; r++) {
            if (matching_cost_of_pair(&lines->matching, a, r) < MARGIN)
                note_pair(learner, sum_at(lines->acquires, a), sum_at(lines->releases, r));
        }
    }
}

Pairing *pairing_start(Arena *arena, Requesters *requesters, Pairing *general, CounterId counter)
{
    Pairing *pairing = NEW_IN(arena, Pairing, 1);

    *pairing = (Pairing){arena,
                         requesters,
                         counter,
                         .line_stats.arena = arena,
                         .pair_stats.arena = arena,
                         .general = general};
    pairing->birth = counter ? site_by_id(counter_by_id(counter)->site)->context : CONTEXT_ROOT;
    return pairing;
}

/* Gives an Array of Puzzle. */
static Array *study_cooccurrence(Pairing *pairing, const Array *logs, size_t most)
{
    Array *all_lines = NEW_ARRAY_IN(pairing->arena, LogLines);
    LogLines lines;

    for (size_t i = 0; i < MIN(array_size(logs), most); i++) {
        if (sum_by_line(pairing, *ARRAY_AT(RefLog, logs, i), &lines)) {
            note_cooccurrence(pairing, &lines);
            array_add(all_lines, &lines);
        }
    }
    return all_lines;
}

void pairing_learn(Pairing *pairing, const Array *dead, Pairing *learner)
{
    Array *all_lines = study_cooccurrence(pairing, dead, SIZE_MAX);

    pairing->for_cooccurrence = FOR_COOCCURRENCE;
    for (size_t i = 0; i < array_size(all_lines); i++) {
        solve(pairing, array_at(all_lines, i));
        note_pairs(learner, array_at(all_lines, i));
    }
    pairing->has_learnt = true;
}

void pairing_learn_from_live(Pairing *pairing, const Array *live)
{
    enum { MOST_STUDIED = 32 };

    study_cooccurrence(pairing, live, MOST_STUDIED);
    pairing->for_cooccurrence = FOR_COOCCURRENCE_IF_LIVE;
    pairing->has_learnt = true;
}

static bool has_release(const LogLines *lines, const SourceNode *source)
{
    for (unsigned r = 0; r < array_size(lines->releases); r++) {
        if (sum_at(lines->releases, r)->source == source)
            return true;
    }
    return false;
}

/* Where a rise has been released before, if that is mostly one line. A fall that this block has had
 * is seldom the one that is missing. */
static const SourceNode *usual_releaser(const LineStats *stats, const LogLines *lines)
{
    enum { IF_MISSING = 16 };
    const SourceNode *leader = NULL;
    unsigned lead = 0;
    unsigned all = 0;

    for (size_t i = 0; i < array_size(stats->pairs); i++) {
        const PairStats *pair = *ARRAY_AT(PairStats *, stats->pairs, i);
        const SourceNode *source = pair->release;
        unsigned votes = pair->paired * (has_release(lines, source) ? 1 : IF_MISSING);
        bool agrees = leader && on_same_line(leader, source);

        all += votes;
        leader = !agrees && votes > lead ? source : leader;
        lead = agrees ? lead + votes : MAX(lead, votes) - MIN(lead, votes);
    }
    return lead * 2 > all ? leader : NULL;
}

static bool is_surely_left(const LogLines *lines, unsigned a)
{
    const Matching *matching = &lines->matching;
    unsigned rivals = 0;

    for (unsigned other = 0; other < matching->acquires; other++) {
        const LineSum *rival = sum_at(lines->acquires, other);

        if (matching_cost_of_swap(matching, other, a) < MARGIN &&
            !on_same_line(rival->source, sum_at(lines->acquires, a)->source))
            rivals += rival->total.sum - matching->left[other];
    }
    return rivals < matching->left[a];
}

static Unreleased describe_unreleased(Pairing *pairing, const LogLines *lines, unsigned a)
{
    const LineSum *acquire = sum_at(lines->acquires, a);
    const LineStats *stats = line_stats(best_informed(pairing, acquire), acquire);
    Unreleased unreleased = {acquire->total.context,
                             lines->matching.left[a],
                             came_with_block(pairing, acquire->total.context),
                             is_surely_left(lines, a),
                             stats->is_local,
                             stats->is_immediate,
                             requester_is_ever_released(pairing->requesters, acquire->source),
                             acquire->source,
                             usual_releaser(stats, lines)};

    for (unsigned r = 0; r < lines->matching.releases; r++) {
        const SourceNode *source = sum_at(lines->releases, r)->source;

        if (!matching_link(&lines->matching, a, r)->paired)
            continue;
        unreleased.is_usually_local |= in_same_call(acquire->source, source);
        /* Not if the line itself does, as when it makes a temporary copy. */
        if (source != acquire->source) {
            unreleased.is_ever_released = true;
            unreleased.releaser = unreleased.releaser ?: source;
        }
    }
    return unreleased;
}

void pairing_find_unreleased(Pairing *pairing, RefLog log, Array *all_unreleased)
{
    LogLines lines;

    if (sum_by_line(pairing, log, &lines))
        solve(pairing, &lines);
    for (unsigned a = 0; a < lines.matching.acquires; a++) {
        if (lines.matching.left[a]) {
            Unreleased unreleased = describe_unreleased(pairing, &lines, a);

            array_add(all_unreleased, &unreleased);
        }
    }
    matching_destroy(&lines.matching);
    array_delete(lines.acquires);
    array_delete(lines.releases);
}
