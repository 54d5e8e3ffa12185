#include "valgrind/track/refs/habits.h"

#include "record/track/hash_keys.h"
#include "valgrind/track/arguments.h"
#include "valgrind/track/pointers/liveness.h"

/* What is known of a function as a whole. */
typedef struct {
    HashNode node;
    UInt arguments, results; /* The real ones. */
    Bool ever_releases, ever_retains, does_more_than_retain;
} Signature;

/* Sets of numbers: see bit_for. */
typedef struct {
    DoubleKey key;
    UInt surpluses, innocent_surpluses;
    UInt innocent_changes;
} Habit;

struct Habits {
    HashTable signatures, of_functions, of_calls;
};

static Signature *signature_of(Habits *habits, const Outcome *outcome)
{
    return HASH_NODE(Signature, habits->signatures, outcome->key.function);
}

unsigned habits_arguments(Habits *habits, const Outcome *outcome)
{
    return outcome->key.arguments & signature_of(habits, outcome)->arguments;
}

unsigned habits_results(Habits *habits, const Outcome *outcome)
{
    return outcome->key.results & signature_of(habits, outcome)->results;
}

int habits_surplus(Habits *habits, const Outcome *outcome)
{
    return outcome->key.changes - outcome->key.stores - (habits_results(habits, outcome) != 0);
}

static void note_what_is_read(Signature *signature, const OutcomeKey *key)
{
    if (key->arguments & ~signature->arguments) {
        Locations live = liveness_at(key->function);

        for (UInt i = 0; i < ARGUMENTS; i++)
            signature->arguments |= (UInt)locations_overlap(live, argument_locations(1U << i)) << i;
    }
    if (key->results & ~signature->results)
        signature->results |= liveness_at(key->return_address).bits[IN_REGISTER] | RESULT_IN_SLOT;
}

/* True if a bit is new. */
static Bool add_bits(UInt *set, UInt bits)
{
    Bool is_news = (bits & ~*set) != 0;

    *set |= bits;
    return is_news;
}

/* An argument or a result that is only handed on needs no instruction that reads it. */
static Bool note_what_is_handed_on(Habits *habits, const Outcome *outcome)
{
    const Outcome *to = outcome->passed_to;
    const Outcome *from = outcome->got_from;
    Bool is_news = to && add_bits(&signature_of(habits, outcome)->arguments,
                                  outcome->key.arguments & habits_arguments(habits, to));

    return (from && add_bits(&signature_of(habits, from)->results,
                             from->key.results & habits_results(habits, outcome))) ||
           is_news;
}

static void find_signatures(Habits *habits)
{
    enum { MOST_ROUNDS = 8 };
    Bool has_news = True;

    for (UInt i = 0; i < all_outcomes.count; i++) {
        const Outcome *outcome = HASH_AT(Outcome, all_outcomes, i);

        if (!outcome->key.field)
            note_what_is_read(signature_of(habits, outcome), &outcome->key);
    }
    for (UInt round = 0; has_news && round < MOST_ROUNDS; round++) {
        has_news = False;
        for (UInt i = 0; i < all_outcomes.count; i++)
            has_news |= note_what_is_handed_on(habits, HASH_AT(Outcome, all_outcomes, i));
    }
}

static UInt bit_for(Int number)
{
    return 1U << (MAX(MIN(number, 15), -16) + 16);
}

static Bool has_lower(UInt set, Int number)
{
    return (set & (bit_for(number) - 1)) != 0;
}

static Habit *habit_of_function(Habits *habits, const Outcome *outcome)
{
    Addr origin =
        habits_arguments(habits, outcome) ?: outcome->key.since + 31 * outcome->key.remover;

    return DOUBLE_KEY_NODE(Habit, habits->of_functions, outcome->key.function, origin);
}

/* The functions that one instruction calls through a pointer all treat an argument alike. */
static Habit *habit_of_call(Habits *habits, const Outcome *outcome)
{
    return DOUBLE_KEY_NODE(Habit, habits->of_calls, outcome->key.return_address,
                           habits_arguments(habits, outcome));
}

static void add_to_habit(Habit *habit, const Outcome *outcome, Int surplus)
{
    if (outcome->key.is_unsure)
        return;
    habit->surpluses |= bit_for(surplus);
    if (outcome->is_innocent) {
        habit->innocent_surpluses |= bit_for(surplus);
        habit->innocent_changes |= bit_for(outcome->key.changes);
    }
}

Habits *habits_survey(Arena *arena)
{
    Habits *habits = NEW_IN(arena, Habits, 1);

    habits->signatures.arena = habits->of_functions.arena = habits->of_calls.arena = arena;
    find_signatures(habits);
    for (UInt i = 0; i < all_outcomes.count; i++) {
        const Outcome *outcome = HASH_AT(Outcome, all_outcomes, i);
        Signature *signature = signature_of(habits, outcome);
        Bool is_given = habits_arguments(habits, outcome) != 0;
        Int surplus = habits_surplus(habits, outcome);

        if (outcome->key.field)
            continue;
        add_to_habit(habit_of_function(habits, outcome), outcome, surplus);
        if (is_given && !outcome->is_tail_called)
            add_to_habit(habit_of_call(habits, outcome), outcome, surplus);
        signature->ever_releases |= outcome->has_released && outcome->key.changes < 0;
        /* Its arguments may no longer have been looked at. */
        Bool retains = outcome->key.changes == 1 && (is_given || !outcome->gain.return_address);

        signature->does_more_than_retain |=
            outcome->key.stores || outcome->has_released || (outcome->key.changes && !retains);
        signature->ever_retains |= retains && is_given;
    }
    return habits;
}

/* Pointers that hold no reference, such as a collector's, spoil the surplus but not the changes. */
static Bool has_higher_count(const Habit *habit, const OutcomeKey *key)
{
    return key->changes > 0 && key->stores > key->changes && habit->innocent_changes &&
           habit->innocent_changes < bit_for(key->changes);
}

Grounds habits_grounds(Habits *habits, const Outcome *outcome)
{
    const Habit *habit = habit_of_function(habits, outcome);
    Int surplus = habits_surplus(habits, outcome);
    Bool is_given = habits_arguments(habits, outcome) != 0;
    Bool has_removed = outcome->key.remover != 0;
    Bool has_no_habit = is_given && habit->surpluses == bit_for(0) && !habit->innocent_surpluses;

    if (outcome->is_innocent || (outcome->key.is_unsure && surplus <= 1))
        return GROUNDS_NONE;
    if (surplus < !is_given)
        return has_higher_count(habit, &outcome->key) && !habits_results(habits, outcome)
                   ? GROUNDS_HIGHER_COUNT
                   : GROUNDS_NONE;
    /* Such as free and memmove, which remove pointers that their callers answer for. */
    if (has_removed && habit->innocent_surpluses >= bit_for(1))
        return GROUNDS_NONE;
    if (has_removed && surplus > 0)
        return GROUNDS_REMOVAL;
    if (has_no_habit && !outcome->is_tail_called)
        habit = habit_of_call(habits, outcome);
    if (habit->innocent_surpluses & bit_for(surplus))
        return has_lower(habit->innocent_surpluses, surplus) ? GROUNDS_RARE_WAY : GROUNDS_NONE;
    if (has_lower(habit->surpluses, surplus))
        return GROUNDS_OUT_OF_HABIT;
    if (surplus > 0)
        return GROUNDS_SURPLUS;
    return has_no_habit && !outcome->key.changes ? GROUNDS_MAY_OWN : GROUNDS_NONE;
}

bool habits_ever_releases(Habits *habits, const Outcome *outcome)
{
    return signature_of(habits, outcome)->ever_releases;
}

bool habits_ever_takes_over(Habits *habits, const Outcome *outcome)
{
    return has_lower(habit_of_function(habits, outcome)->surpluses, 0);
}

bool habits_ever_borrows(Habits *habits, const Outcome *outcome)
{
    return habit_of_function(habits, outcome)->innocent_surpluses & bit_for(0);
}

bool habits_only_retains(Habits *habits, const Outcome *outcome)
{
    const Signature *signature = signature_of(habits, outcome);

    return signature->ever_retains && !signature->does_more_than_retain;
}
