#include "record/track/refs/pairing.h"

#include "record/heap/heap.h"
#include "record/track/refs/matching.h"

/* What speaks for a rise and a fall being a pair. An answer must beat all others by the margin. */
enum {
    MARGIN = 10,
    FOR_FALL_IN_A_CALLER = 10, /* Of the function that takes it, which may have returned it. */
    FOR_FALL_IN_THE_CREATOR = 20,
    FOR_BEING_STORED = 30,  /* And as much against, if the fall is in that caller. */
    FOR_BEING_NEAREST = 30, /* In the tree of calls. */
    FOR_ONE_FUNCTION = 120,
    FOR_FALLING_NEXT = 15,       /* Of the falls in that function. */
    FOR_COMPANY_WHILE_LIVE = 40, /* These two are if neither is ever without the other. */
    FOR_COMPANY = 100,
    FOR_BEING_A_PAIR_BEFORE = 200,
    AGAINST_A_CHANGE_OF_HABIT = -100,
    AGAINST_FALLING_FIRST = -1000,
};

enum { MOST_PAIRED = 64 };

typedef struct {
    Tally tally;
    const Spot *spot; /* The taker or releaser. */
} Move;

/* One history. */
typedef struct {
    Array *rises, *falls; /* Of Move. */
    Matching matching;
} Puzzle;

typedef struct {
    HashNode node; /* Keyed by key_of. */
    unsigned histories;
    bool is_brief;  /* Its function has released it, */
    bool is_prompt; /* with no step between. */
    Array *pairs;   /* Of Couple *: those that have been paired. NULL if none has. */
} Habit;

typedef struct {
    HashNode node; /* Keyed by the rise's spot. */
    const Spot *fall;
    unsigned together; /* In how many histories, the one as often as the other. */
    unsigned paired;
} Couple;

struct Pairing {
    Arena *arena;
    Takers *takers;
    CounterId counter;
    ContextId birth;
    int for_company;
    bool has_learnt;
    HashTable habits, couples;
    Pairing *general; /* What all counters have shown, for a rise that this one's have not had. */
};

static bool came_with_block(const Pairing *pairing, ContextId context)
{
    return context == pairing->birth || context == CONTEXT_ROOT;
}

static uintptr_t key_of(const Move *move)
{
    return (uintptr_t)move->spot + (move->tally.sum > 0);
}

static Habit *habit_of(Pairing *pairing, const Move *move)
{
    return HASH_NODE(Habit, pairing->habits, key_of(move));
}

static bool couples_differ(const void *first, const void *second)
{
    return ((const Couple *)first)->fall != ((const Couple *)second)->fall;
}

static Couple *couple_of(Pairing *pairing, const Move *rise, const Move *fall)
{
    Couple wanted = {{(uintptr_t)rise->spot}, .fall = fall->spot};

    return HASH_NODE_LIKE(Couple, pairing->couples, wanted, couples_differ);
}

static const Move *move_at(const Array *moves, unsigned index)
{
    return ARRAY_AT(Move, moves, index);
}

typedef struct {
    HashNode node; /* Keyed by a spot's address. */
    Long sum;
} Subtree;

/* A call that has released as many references as it has taken is innocent. */
static void drop_balanced_calls(Arena *arena, Array *moves)
{
    HashTable subtrees = {.arena = arena};
    size_t kept = 0;

    for (unsigned i = 0; i < array_size(moves); i++) {
        for (const Spot *spot = move_at(moves, i)->spot; spot->caller; spot = spot->caller)
            HASH_NODE(Subtree, subtrees, (uintptr_t)spot)->sum += move_at(moves, i)->tally.sum;
    }
    for (unsigned i = 0; i < array_size(moves); i++) {
        const Spot *spot = move_at(moves, i)->spot;

        while (spot->caller && HASH_NODE(Subtree, subtrees, (uintptr_t)spot)->sum)
            spot = spot->caller;
        if (!spot->caller)
            *ARRAY_AT(Move, moves, kept++) = *move_at(moves, i);
    }
    array_truncate(moves, kept);
    hash_destroy(&subtrees);
}

/* A line can step a count by several instructions, and by none if it frees the block. */
static void add_move(Array *moves, HashTable *numbers, Move move)
{
    bool is_new;
    unsigned number = hash_number(numbers, key_of(&move), &is_new);

    if (is_new) {
        array_add(moves, &move);
        return;
    }
    Tally *tally = &ARRAY_AT(Move, moves, number)->tally;
    tally->sum += move.tally.sum;
    tally->order =
        tally->sum > 0 ? MIN(tally->order, move.tally.order) : MAX(tally->order, move.tally.order);
}

/* False if it cannot be solved. */
static bool set_puzzle(Pairing *pairing, History history, Puzzle *puzzle)
{
    Array *tallies = history_tallies(history, pairing->counter);
    Array *moves = NEW_ARRAY_IN(pairing->arena, Move);
    HashTable numbers = {.arena = pairing->arena};
    bool is_whole = true;
    Long sum = 0;

    for (size_t i = 0; i < array_size(tallies); i++) {
        Tally tally = *ARRAY_AT(Tally, tallies, i);
        const Spot *spot = came_with_block(pairing, tally.context)
                               ? spot_of(&pairing->takers->spots, tally.context)
                               : taker_of(pairing->takers, tally.context, tally.sum > 0);

        is_whole &= tally.context != CONTEXT_UNKNOWN;
        sum += tally.sum;
        add_move(moves, &numbers, (Move){tally, spot});
    }
    hash_destroy(&numbers);
    array_delete(tallies);
    if (history_is_long(history))
        drop_balanced_calls(pairing->arena, moves);
    *puzzle =
        (Puzzle){NEW_ARRAY_IN(pairing->arena, Move), .falls = NEW_ARRAY_IN(pairing->arena, Move)};
    for (unsigned i = 0; i < array_size(moves); i++)
        array_add(move_at(moves, i)->tally.sum > 0 ? puzzle->rises : puzzle->falls,
                  move_at(moves, i));
    array_delete(moves);
    return is_whole && sum >= 0 &&
           MAX(array_size(puzzle->rises), array_size(puzzle->falls)) <= MOST_PAIRED;
}

static void note_company(Pairing *pairing, const Puzzle *puzzle)
{
    for (unsigned f = 0; f < array_size(puzzle->falls); f++)
        habit_of(pairing, move_at(puzzle->falls, f))->histories++;
    for (unsigned r = 0; r < array_size(puzzle->rises); r++) {
        const Move *rise = move_at(puzzle->rises, r);

        habit_of(pairing, rise)->histories++;
        for (unsigned f = 0; f < array_size(puzzle->falls); f++) {
            const Move *fall = move_at(puzzle->falls, f);

            couple_of(pairing, rise, fall)->together += rise->tally.sum == -fall->tally.sum;
        }
    }
}

/* The depth of the innermost call that holds both, and whether the fall is in that very function.
 */
static unsigned nearness(const Move *rise, const Move *fall, bool *is_direct)
{
    const Spot *one = rise->spot;
    const Spot *other = fall->spot;

    spots_meet(&one, &other);
    *is_direct = other == fall->spot;
    return other->depth;
}

static bool has_been_a_pair(const Pairing *pairing, const Move *rise, const Move *fall)
{
    const Couple *couple = hash_find_like(
        &pairing->couples, &(Couple){{(uintptr_t)rise->spot}, .fall = fall->spot}, couples_differ);

    return couple && couple->paired;
}

static Pairing *knower_of(Pairing *pairing, const Move *rise)
{
    return habit_of(pairing, rise)->pairs ? pairing : pairing->general;
}

static int weigh_by_experience(Pairing *pairing, const Move *rise, const Move *fall)
{
    const Couple *couple = couple_of(pairing, rise, fall);
    const Habit *habit = habit_of(pairing, rise);
    unsigned either = habit->histories + habit_of(pairing, fall)->histories - couple->together;
    int weight = either ? (int)(pairing->for_company * couple->together / either) : 0;

    if (!pairing->has_learnt)
        return weight;
    Pairing *knower = knower_of(pairing, rise);
    if (has_been_a_pair(knower, rise, fall))
        return weight + FOR_BEING_A_PAIR_BEFORE;
    if (habit_of(knower, rise)->is_brief && !spots_are_neighbours(rise->spot, fall->spot))
        return weight + AGAINST_A_CHANGE_OF_HABIT;
    return weight;
}

static bool is_creators(const Pairing *pairing, const Puzzle *puzzle, unsigned r)
{
    return came_with_block(pairing, move_at(puzzle->rises, r)->tally.context) ||
           (r == 0 && counter_by_id(pairing->counter)->starts_at_zero);
}

static bool falls_next(const Puzzle *puzzle, const Move *rise, const Move *fall)
{
    for (unsigned f = 0; f < array_size(puzzle->falls); f++) {
        const Move *other = move_at(puzzle->falls, f);

        if (other->tally.order > rise->tally.order && other->tally.order < fall->tally.order &&
            spots_are_neighbours(other->spot, fall->spot))
            return false;
    }
    return true;
}

/* A function that has made the block may be releasing that reference, and not one that it took. */
static void weigh_fall(Pairing *pairing, Puzzle *puzzle, unsigned f)
{
    const Move *fall = move_at(puzzle->falls, f);
    unsigned depths[MOST_PAIRED];
    bool is_direct[MOST_PAIRED];
    bool is_in_creator = false;
    unsigned deepest = 0;

    for (unsigned r = 0; r < puzzle->matching.rises; r++) {
        const Move *rise = move_at(puzzle->rises, r);

        depths[r] = nearness(rise, fall, &is_direct[r]);
        if (rise->tally.order < fall->tally.order)
            deepest = MAX(deepest, depths[r]);
        is_in_creator |= is_direct[r] && is_creators(pairing, puzzle, r);
    }
    for (unsigned r = 0; r < puzzle->matching.rises; r++) {
        const Move *rise = move_at(puzzle->rises, r);
        int weight = weigh_by_experience(pairing, rise, fall);

        if (is_direct[r] && is_creators(pairing, puzzle, r))
            weight += FOR_FALL_IN_THE_CREATOR;
        else if (!is_in_creator && spots_are_neighbours(rise->spot, fall->spot))
            weight += FOR_ONE_FUNCTION + (falls_next(puzzle, rise, fall) ? FOR_FALLING_NEXT : 0);
        else if (is_direct[r])
            weight += FOR_FALL_IN_A_CALLER;
        if (!came_with_block(pairing, rise->tally.context) &&
            taker_stores(pairing->takers, rise->spot))
            weight += is_direct[r] ? -FOR_BEING_STORED : FOR_BEING_STORED;
        weight += depths[r] == deepest ? FOR_BEING_NEAREST : 0;
        weight += rise->tally.order >= fall->tally.order ? AGAINST_FALLING_FIRST : 0;
        matching_link(&puzzle->matching, r, f)->weight = weight;
    }
}

static void solve(Pairing *pairing, Puzzle *puzzle)
{
    Matching *matching = &puzzle->matching;

    *matching =
        matching_start(pairing->arena, array_size(puzzle->rises), array_size(puzzle->falls));
    for (unsigned r = 0; r < matching->rises; r++)
        matching->left[r] = move_at(puzzle->rises, r)->tally.sum;
    for (unsigned f = 0; f < matching->falls; f++) {
        matching->wanted[f] = -move_at(puzzle->falls, f)->tally.sum;
        weigh_fall(pairing, puzzle, f);
    }
    matching_solve(matching);
}

static void note_pair(Pairing *pairing, const Move *rise, const Move *fall)
{
    Couple *couple = couple_of(pairing, rise, fall);
    Habit *habit = habit_of(pairing, rise);

    habit->pairs = habit->pairs ?: NEW_ARRAY_IN(pairing->arena, Couple *);
    if (!couple->paired++)
        array_add(habit->pairs, &couple);
    if (spots_are_neighbours(rise->spot, fall->spot)) {
        habit->is_brief = true;
        habit->is_prompt |= fall->tally.order == rise->tally.order + 1;
    }
}

static void note_pairs(Pairing *learner, const Puzzle *puzzle)
{
    for (unsigned r = 0; r < puzzle->matching.rises; r++) {
        for (unsigned f = 0; f < puzzle->matching.falls; f++) {
            if (matching_cost_of_pair(&puzzle->matching, r, f) < MARGIN)
                note_pair(learner, move_at(puzzle->rises, r), move_at(puzzle->falls, f));
        }
    }
}

Pairing *pairing_start(Arena *arena, Takers *takers, Pairing *general, CounterId counter)
{
    Pairing *pairing = NEW_IN(arena, Pairing, 1);

    *pairing = (Pairing){
        arena, takers, counter, .habits.arena = arena, .couples.arena = arena, .general = general};
    pairing->birth = counter ? site_by_id(counter_by_id(counter)->site)->context : CONTEXT_ROOT;
    return pairing;
}

/* Gives an Array of Puzzle. */
static Array *study_company(Pairing *pairing, const Array *histories, size_t most)
{
    Array *puzzles = NEW_ARRAY_IN(pairing->arena, Puzzle);
    Puzzle puzzle;

    for (size_t i = 0; i < MIN(array_size(histories), most); i++) {
        if (set_puzzle(pairing, *ARRAY_AT(History, histories, i), &puzzle)) {
            note_company(pairing, &puzzle);
            array_add(puzzles, &puzzle);
        }
    }
    return puzzles;
}

void pairing_learn(Pairing *pairing, const Array *ended, Pairing *learner)
{
    Array *puzzles = study_company(pairing, ended, SIZE_MAX);

    pairing->for_company = FOR_COMPANY;
    for (size_t i = 0; i < array_size(puzzles); i++) {
        solve(pairing, array_at(puzzles, i));
        note_pairs(learner, array_at(puzzles, i));
    }
    pairing->has_learnt = true;
}

void pairing_learn_from_live(Pairing *pairing, const Array *live)
{
    enum { MOST_STUDIED = 32 };

    study_company(pairing, live, MOST_STUDIED);
    pairing->for_company = FOR_COMPANY_WHILE_LIVE;
    pairing->has_learnt = true;
}

static bool has_fall(const Puzzle *puzzle, const Spot *spot)
{
    for (unsigned f = 0; f < array_size(puzzle->falls); f++) {
        if (move_at(puzzle->falls, f)->spot == spot)
            return true;
    }
    return false;
}

/* Where a rise has been released before, if that is mostly one line. A fall that this block has had
 * is seldom the one that is missing. */
static const Spot *usual_releaser(const Habit *habit, const Puzzle *puzzle)
{
    enum { IF_MISSING = 16 };
    const Spot *leader = NULL;
    unsigned lead = 0;
    unsigned all = 0;

    for (size_t i = 0; i < array_size(habit->pairs); i++) {
        const Couple *couple = *ARRAY_AT(Couple *, habit->pairs, i);
        const Spot *spot = couple->fall;
        unsigned votes = couple->paired * (has_fall(puzzle, spot) ? 1 : IF_MISSING);
        bool agrees = leader && spots_are_one_line(leader, spot);

        all += votes;
        leader = !agrees && votes > lead ? spot : leader;
        lead = agrees ? lead + votes : MAX(lead, votes) - MIN(lead, votes);
    }
    return lead * 2 > all ? leader : NULL;
}

static bool is_surely_left(const Puzzle *puzzle, unsigned r)
{
    const Matching *matching = &puzzle->matching;
    unsigned rivals = 0;

    for (unsigned other = 0; other < matching->rises; other++) {
        const Move *rival = move_at(puzzle->rises, other);

        if (matching_cost_of_swap(matching, other, r) < MARGIN &&
            !spots_are_one_line(rival->spot, move_at(puzzle->rises, r)->spot))
            rivals += rival->tally.sum - matching->left[other];
    }
    return rivals < matching->left[r];
}

static Leftover describe_leftover(Pairing *pairing, const Puzzle *puzzle, unsigned r)
{
    const Move *rise = move_at(puzzle->rises, r);
    const Habit *habit = habit_of(knower_of(pairing, rise), rise);
    Leftover leftover = {rise->tally.context,
                         puzzle->matching.left[r],
                         came_with_block(pairing, rise->tally.context),
                         is_surely_left(puzzle, r),
                         habit->is_brief,
                         habit->is_prompt,
                         taker_is_ever_released(pairing->takers, rise->spot),
                         rise->spot,
                         usual_releaser(habit, puzzle)};

    for (unsigned f = 0; f < puzzle->matching.falls; f++) {
        const Spot *spot = move_at(puzzle->falls, f)->spot;

        if (!matching_link(&puzzle->matching, r, f)->paired)
            continue;
        leftover.is_usually_brief |= spots_are_neighbours(rise->spot, spot);
        /* Not if the line itself does, as when it makes a temporary copy. */
        if (spot != rise->spot) {
            leftover.is_ever_released = true;
            leftover.releaser = leftover.releaser ?: spot;
        }
    }
    return leftover;
}

void pairing_find_leftovers(Pairing *pairing, History history, Array *leftovers)
{
    Puzzle puzzle;

    if (set_puzzle(pairing, history, &puzzle))
        solve(pairing, &puzzle);
    for (unsigned r = 0; r < puzzle.matching.rises; r++) {
        if (puzzle.matching.left[r]) {
            Leftover leftover = describe_leftover(pairing, &puzzle, r);

            array_add(leftovers, &leftover);
        }
    }
    matching_destroy(&puzzle.matching);
    array_delete(puzzle.rises);
    array_delete(puzzle.falls);
}
