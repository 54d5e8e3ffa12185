#include "record/track/refs/pairing.h"

#include "record/track/hash_keys.h"
#include "record/track/refs/log_lines.h"
#include "record/track/refs/matching.h"

/* The evidence that an acquire and a release are a pair. No weight is derived or fitted to
 * data: all are tuned, and the tests of --track=refs are their only check. Each comment gives the
 * reason for a weight and then, where there is one, the ordering that its size keeps. */
enum {
    /* Answers that differ by less are a tie. No fixed weight is smaller, so each can break one. */
    MARGIN = 10,
    /* A caller of the acquirer releases it, so it may have been returned. The least that counts. */
    FOR_RELEASE_IN_CALLER = 10,
    /* The function that made the block releases its first reference. A margin above the last. */
    FOR_RELEASE_IN_CREATOR = 20,
    /* Most references are local to one call. By over a margin, it beats FOR_COOCCURRENCE. */
    FOR_SAME_CALL = 120,
    /* Added to that, if no other release in the call comes between. Only tuned. */
    FOR_NEXT_RELEASE = 15,
    /* No earlier acquire shares a deeper call with the release. Only tuned. */
    FOR_BEING_NEAREST = 30,
    /* A stored reference outlives its call, so for a release there or in a caller it counts
     * against. Only tuned. */
    FOR_BEING_STORED = 30,
    /* Times the share of logs with either line that have both, equally often. It sets the scale. */
    FOR_COOCCURRENCE = 100,
    /* In its place if no block has been freed, since live logs need not balance. Only tuned. */
    FOR_COOCCURRENCE_IF_LIVE = 40,
    /* They were a pair in a freed block. It beats same call, next and nearest together. */
    FOR_KNOWN_PAIR = 200,
    /* In freed blocks the acquiring call released it, and here not. It cancels FOR_COOCCURRENCE. */
    AGAINST_LEAVING_ITS_CALL = -100,
    /* A release cannot come before its acquire. It outweighs all the others together. */
    AGAINST_RELEASE_FIRST = -1000,
};

typedef struct {
    HashNode node; /* Keyed by line_key. */
    unsigned logs;
    bool is_local;     /* Its own call has released it, */
    bool is_immediate; /* with no other change between. */
    Array *pairs;      /* Of PairStats *: those that have been paired. NULL if none has. */
} LineStats;

typedef struct {
    DoubleKey key;     /* The acquirer and the releaser. */
    unsigned together; /* In how many logs they had equal and opposite sums. */
    unsigned paired;
} PairStats;

struct Pairing {
    Arena *arena;
    Requesters *requesters;
    CounterId counter;
    int for_cooccurrence;
    bool has_learnt;
    HashTable line_stats, pair_stats;
    Pairing *general;
};

static LineStats *line_stats(Pairing *pairing, const LineSum *line)
{
    return HASH_NODE(LineStats, pairing->line_stats, line_key(line));
}

static PairStats *pair_stats(Pairing *pairing, const LineSum *acquire, const LineSum *release)
{
    return DOUBLE_KEY_NODE(PairStats, pairing->pair_stats, acquire->source, release->source);
}

static void note_cooccurrence(Pairing *pairing, const LogLines *lines)
{
    for (unsigned r = 0; r < array_size(lines->releases); r++)
        line_stats(pairing, release_at(lines, r))->logs++;
    for (unsigned a = 0; a < array_size(lines->acquires); a++) {
        const LineSum *acquire = acquire_at(lines, a);

        line_stats(pairing, acquire)->logs++;
        for (unsigned r = 0; r < array_size(lines->releases); r++) {
            const LineSum *release = release_at(lines, r);

            pair_stats(pairing, acquire, release)->together += acquire->sum == -release->sum;
        }
    }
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
    pair = DOUBLE_KEY_FIND(informed->pair_stats, acquire->source, release->source);
    if (pair && pair->paired)
        return weight + FOR_KNOWN_PAIR;
    if (line_stats(informed, acquire)->is_local && !in_same_call(acquire->source, release->source))
        return weight + AGAINST_LEAVING_ITS_CALL;
    return weight;
}

static bool is_creators(const Pairing *pairing, const LogLines *lines, unsigned a)
{
    return acquire_at(lines, a)->came_with_block ||
           (a == 0 && counter_by_id(pairing->counter)->starts_at_zero);
}

static bool is_next_release(const LogLines *lines, const LineSum *acquire, const LineSum *release)
{
    for (unsigned r = 0; r < array_size(lines->releases); r++) {
        const LineSum *other = release_at(lines, r);

        if (other->order > acquire->order && other->order < release->order &&
            in_same_call(other->source, release->source))
            return false;
    }
    return true;
}

/* Weighs one release against each acquire. `is_direct` means that it is in the acquiring call or a
 * caller of that. In the block's creator, FOR_SAME_CALL is off: the first reference is as
 * likely. */
static void weigh_release(Pairing *pairing, const LogLines *lines, Matching *matching, unsigned r)
{
    const LineSum *release = release_at(lines, r);
    unsigned depths[MOST_PAIRED];
    bool is_direct[MOST_PAIRED];
    bool is_in_creator = false;
    unsigned deepest = 0;

    for (unsigned a = 0; a < matching->acquires; a++) {
        const LineSum *acquire = acquire_at(lines, a);
        const SourceNode *common = source_beside(release->source, acquire->source);

        depths[a] = common->depth;
        is_direct[a] = common == release->source;
        if (acquire->order < release->order)
            deepest = MAX(deepest, depths[a]);
        is_in_creator |= is_direct[a] && is_creators(pairing, lines, a);
    }
    for (unsigned a = 0; a < matching->acquires; a++) {
        const LineSum *acquire = acquire_at(lines, a);
        int weight = weigh_by_statistics(pairing, acquire, release);

        if (is_direct[a] && is_creators(pairing, lines, a))
            weight += FOR_RELEASE_IN_CREATOR;
        else if (!is_in_creator && in_same_call(acquire->source, release->source))
            weight +=
                FOR_SAME_CALL + (is_next_release(lines, acquire, release) ? FOR_NEXT_RELEASE : 0);
        else if (is_direct[a])
            weight += FOR_RELEASE_IN_CALLER;
        if (!acquire->came_with_block && requester_stores(pairing->requesters, acquire->source))
            weight += is_direct[a] ? -FOR_BEING_STORED : FOR_BEING_STORED;
        weight += depths[a] == deepest ? FOR_BEING_NEAREST : 0;
        weight += acquire->order >= release->order ? AGAINST_RELEASE_FIRST : 0;
        matching_link(matching, a, r)->weight = weight;
    }
}

static Matching solve(Pairing *pairing, const LogLines *lines)
{
    Matching matching =
        matching_start(pairing->arena, array_size(lines->acquires), array_size(lines->releases));

    for (unsigned a = 0; a < matching.acquires; a++)
        matching.left[a] = acquire_at(lines, a)->sum;
    for (unsigned r = 0; r < matching.releases; r++) {
        matching.wanted[r] = -release_at(lines, r)->sum;
        weigh_release(pairing, lines, &matching, r);
    }
    matching_solve(&matching);
    return matching;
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
        stats->is_immediate |= release->order == acquire->order + 1;
    }
}

static void note_pairs(Pairing *learner, const LogLines *lines, const Matching *matching)
{
    for (unsigned a = 0; a < matching->acquires; a++) {
        for (unsigned r = 0; r < matching->releases; r++) {
            if (matching_cost_of_pair(matching, a, r) < MARGIN)
                note_pair(learner, acquire_at(lines, a), release_at(lines, r));
        }
    }
}

Pairing *pairing_start(Arena *arena, Requesters *requesters, Pairing *general, CounterId counter)
{
    Pairing *pairing = NEW_IN(arena, Pairing, 1);

    *pairing = (Pairing){arena, requesters, counter, .general = general};
    pairing->line_stats.arena = pairing->pair_stats.arena = arena;
    return pairing;
}

/* Gives an Array of LogLines. */
static Array *study_cooccurrence(Pairing *pairing, const Array *logs, size_t most)
{
    Array *all_lines = NEW_ARRAY_IN(pairing->arena, LogLines);
    LogLines lines;

    for (size_t i = 0; i < MIN(array_size(logs), most); i++) {
        if (log_lines_of(pairing->arena, pairing->requesters, pairing->counter,
                         *ARRAY_AT(RefLog, logs, i), &lines)) {
            note_cooccurrence(pairing, &lines);
            array_add(all_lines, &lines);
        }
    }
    return all_lines;
}

void pairing_learn(Pairing *pairing, const Array *dead, Pairing *learner)
{
    Array *all_lines = study_cooccurrence(pairing, dead, SIZE_MAX);

    CHECK(!pairing->has_learnt);
    pairing->for_cooccurrence = FOR_COOCCURRENCE;
    for (size_t i = 0; i < array_size(all_lines); i++) {
        Matching matching = solve(pairing, array_at(all_lines, i));

        note_pairs(learner, array_at(all_lines, i), &matching);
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
        if (release_at(lines, r)->source == source)
            return true;
    }
    return false;
}

/* The line that mostly releases an acquire's references, by majority vote, or NULL. A release that
 * this block has had is seldom the missing one, so it gets fewer votes. */
static const SourceNode *usual_releaser(const LineStats *stats, const LogLines *lines)
{
    enum { IF_MISSING = 16 };
    const SourceNode *leader = NULL;
    unsigned lead = 0;
    unsigned all = 0;

    for (size_t i = 0; i < array_size(stats->pairs); i++) {
        const PairStats *pair = *ARRAY_AT(PairStats *, stats->pairs, i);
        const SourceNode *source = (const SourceNode *)pair->key.second;
        unsigned votes = pair->paired * (has_release(lines, source) ? 1 : IF_MISSING);
        bool agrees = leader && on_same_line(leader, source);

        all += votes;
        leader = !agrees && votes > lead ? source : leader;
        lead = agrees ? lead + votes : MAX(lead, votes) - MIN(lead, votes);
    }
    return lead * 2 > all ? leader : NULL;
}

/* Whether some of its references are left over even if every near tie goes the other way. */
static bool is_surely_left(const LogLines *lines, const Matching *matching, unsigned a)
{
    unsigned rivals = 0;

    for (unsigned other = 0; other < matching->acquires; other++) {
        const LineSum *rival = acquire_at(lines, other);

        if (matching_cost_of_swap(matching, other, a) < MARGIN &&
            !on_same_line(rival->source, acquire_at(lines, a)->source))
            rivals += rival->sum - matching->left[other];
    }
    return rivals < matching->left[a];
}

static Unreleased describe_unreleased(Pairing *pairing, const LogLines *lines,
                                      const Matching *matching, unsigned a)
{
    const LineSum *acquire = acquire_at(lines, a);
    const LineStats *stats = line_stats(best_informed(pairing, acquire), acquire);
    Unreleased unreleased = {acquire->context,
                             matching->left[a],
                             acquire->came_with_block,
                             is_surely_left(lines, matching, a),
                             stats->is_local,
                             stats->is_immediate,
                             requester_is_ever_released(pairing->requesters, acquire->source),
                             acquire->source,
                             usual_releaser(stats, lines)};

    for (unsigned r = 0; r < matching->releases; r++) {
        const SourceNode *source = release_at(lines, r)->source;

        if (!matching_link(matching, a, r)->paired)
            continue;
        unreleased.is_usually_local |= in_same_call(acquire->source, source);
        /* A line that releases its own reference, as a temporary copy does, is no evidence. */
        if (source != acquire->source) {
            unreleased.is_ever_released = true;
            unreleased.releaser = unreleased.releaser ?: source;
        }
    }
    return unreleased;
}

void pairing_find_unreleased(Pairing *pairing, RefLog log, Array *found)
{
    LogLines lines;
    bool can_pair =
        log_lines_of(pairing->arena, pairing->requesters, pairing->counter, log, &lines);
    Matching matching = can_pair ? solve(pairing, &lines) : (Matching){0};

    CHECK(pairing->has_learnt);
    for (unsigned a = 0; a < matching.acquires; a++) {
        if (matching.left[a]) {
            Unreleased unreleased = describe_unreleased(pairing, &lines, &matching, a);

            array_add(found, &unreleased);
        }
    }
    matching_destroy(&matching);
    array_delete(lines.acquires);
    array_delete(lines.releases);
}
