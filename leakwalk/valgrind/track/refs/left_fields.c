#include "valgrind/track/refs/left_fields.h"

#include "valgrind/track/arguments.h"
#include "valgrind/track/flow.h"
#include "valgrind/track/refs/holder_calls.h"
#include "valgrind/track/release_names.h"

/* Each such call loses one reference. So one that came more often was not meant to release it. */
static Bool is_suspect(const Followed *followed, const Outcome *outcome)
{
    const HolderUse *use = outcome->key.field ? holder_calls_of(outcome->key.function) : NULL;

    return use && use->holders & outcome->key.arguments && !outcome->is_innocent &&
           (outcome->key.changes || followed->count) &&
           !flow_is_in_c_library(outcome->key.function) && !readings_is_installed(outcome) &&
           followed_times(followed, outcome) <= (UInt)MAX(followed->count, 1);
}

/* It is named as a teardown, and was given the start of the block that has the field. */
static Bool ends_whole(const Outcome *outcome)
{
    return outcome->word.holder && outcome->key.arguments & first_argument_bits(1) &&
           release_name_of(outcome->key.function) &&
           outcome->word.offset == (outcome->key.field - 1) * sizeof(Addr);
}

/* The less the code has to do with the lost field, the more it takes to show that the call was the
 * holder's last. Any function may read that field. */
static Bool has_ended_holder(const Outcome *outcome, const Teardown *teardown, Bool is_counted)
{
    UInt signs = (outcome->key.stores != 0) + outcome->has_released;

    if (!teardown->distance)
        return outcome->has_released || teardown->is_in_switch || (signs && !is_counted);
    /* One field says little of how far a local goes on. */
    ContextId neighbours = teardown->way.releases;
    Bool may_be_past_end =
        !outcome->word.holder &&
        (context_is_root(neighbours) || context_is_root(context_by_id(neighbours)->parent));

    Bool is_far = teardown->distance > TEARDOWN_REACH && (is_counted || !ends_whole(outcome));

    return signs > (may_be_past_end || teardown->distance == 1 || is_far);
}

/* If the holder was freed later, a call that left the pointer in it was only changing it. */
static Bool is_outlived(const Outcome *outcome, Bool was_holder_freed)
{
    return was_holder_freed && !outcome->key.stores && !release_name_of(outcome->key.function);
}

/* The outermost is that of the holder's own class. */
Note left_fields_finalizer(Readings *readings, const Followed *followed, UInt since)
{
    for (SizeT i = array_size(followed->history); i-- > 0;) {
        const HistoryEntry *entry = followed_entry(followed, i);
        const Outcome *outcome = entry->outcome;

        if (entry->ended > since && outcome->key.field && !outcome->key.stores &&
            !outcome->is_innocent && ends_whole(outcome) && !readings_is_installed(outcome) &&
            !readings_teardown(readings, outcome)->has_released_it)
            return readings_note(
                &(WayOut){.place = outcome->key.exit, .since = outcome->key.function}, outcome,
                NOTE_FIELD_LEFT);
    }
    return (Note){0};
}

Note left_fields_teardown(Readings *readings, const Followed *followed, UInt since,
                          Bool was_holder_freed, UWord *distance)
{
    UWord least = ~(UWord)0;
    Note note = {0};

    for (SizeT i = array_size(followed->history); i-- > 0;) {
        const HistoryEntry *entry = followed_entry(followed, i);
        const Outcome *outcome = entry->outcome;

        if (entry->ended <= since || !is_suspect(followed, outcome) ||
            is_outlived(outcome, was_holder_freed))
            continue;
        const Teardown *teardown = readings_teardown(readings, outcome);
        UWord doubt = MIN(teardown->distance, 2 * TEARDOWN_REACH) +
                      (outcome->key.stores  ? 0
                       : teardown->distance ? 2 * TEARDOWN_REACH
                                            : TEARDOWN_REACH / 2) +
                      (outcome->has_released ? 0 : TEARDOWN_REACH / 2);

        if (!teardown->way.grade || doubt > least || !has_ended_holder(outcome, teardown, !since))
            continue;
        least = doubt;
        *distance = teardown->distance;
        note = readings_note(&teardown->way, outcome, teardown->kind);
    }
    return note;
}
