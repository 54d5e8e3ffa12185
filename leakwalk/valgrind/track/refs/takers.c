#include "valgrind/track/refs/takers.h"

#include "core/blame/symbols.h"
#include "record/track/hash_keys.h"
#include "valgrind/track/flow.h"
#include "valgrind/track/scope.h"

/* A function and an argument, in all the lost blocks. */
typedef struct {
    DoubleKey key;
    const SourceFrame *first_caller;
    Bool has_more_callers;
    Bool is_refuted; /* Some block has lost fewer references than it was called for. */
    const Followed *block;
    UInt calls; /* For `block`. */
} Borrower;

/* NULL unless the call did nothing with an argument, and no freed block has got away with that. */
static Borrower *borrower_of(Readings *readings, const Outcome *outcome)
{
    UInt arguments = outcome->key.field ? 0 : habits_arguments(readings->habits, outcome);

    if (!arguments || outcome->key.changes || outcome->key.stores || outcome->key.is_unsure ||
        habits_results(readings->habits, outcome) ||
        habits_ever_borrows(readings->habits, outcome) ||
        flow_is_in_c_library(outcome->key.function))
        return NULL;
    return DOUBLE_KEY_NODE(Borrower, readings->borrowers, outcome->key.function, arguments);
}

/* Outside any inlining, which can make two calls of one. */
static const SourceFrame *line_of_call(const Outcome *outcome)
{
    SourceFrame *const *frames =
        symbols_of_call(call_of_instruction(arch_call_address(outcome->key.return_address)));

    while (frames[1])
        frames++;
    return *frames;
}

void takers_survey(Readings *readings, const Followed *followed, Bool has_count)
{
    UInt lent_from = ~0U; /* A caller that was itself lent the block expects nothing. */

    for (SizeT i = array_size(followed->history); i-- > 0;) {
        const HistoryEntry *entry = followed_entry(followed, i);
        Borrower *borrower = borrower_of(readings, entry->outcome);
        Bool is_passed_on = entry->ended > lent_from;

        if (!borrower)
            continue;
        borrower->calls = (borrower->block == followed ? borrower->calls : 0) + entry->times;
        borrower->block = followed;
        borrower->is_refuted |=
            borrower->calls > (UInt)followed->count ||
            (!has_count && (followed->last_stored || followed->emptied_by ||
                            followed->last_removed > entry->began ||
                            !last_calls_include(readings->habits, followed, entry)));
        lent_from = MIN(lent_from, entry->began);
        if (is_passed_on)
            continue;
        const SourceFrame *caller = line_of_call(entry->outcome);

        borrower->first_caller = borrower->first_caller ?: caller;
        borrower->has_more_callers |= borrower->first_caller->line != caller->line ||
                                      (!caller->line && borrower->first_caller != caller);
    }
}

/* As in `give(retain(item))`, which may go over several lines. */
static Bool was_given_own_reference(Habits *habits, const Followed *followed, SizeT number)
{
    enum { MOST_LINES = 3 };
    Addr call = arch_call_address(followed_entry(followed, number)->outcome->key.return_address);

    for (number = followed_first_inner(followed, number); number-- > 0;) {
        const Outcome *before = followed_entry(followed, number)->outcome;

        if (before->key.field || !habits_arguments(habits, before))
            continue;
        UInt line = scope_own_line(arch_call_address(before->key.return_address));

        return before->key.changes == 1 && !before->key.stores && line &&
               line - scope_own_line(call) < MOST_LINES;
    }
    return False;
}

/* Or else one mistake in it explains blocks that several of its callers have lost. */
Bool takers_include(Readings *readings, const Followed *followed, SizeT number)
{
    const Borrower *borrower = borrower_of(readings, followed_entry(followed, number)->outcome);

    return borrower && !borrower->is_refuted &&
           (borrower->has_more_callers ||
            was_given_own_reference(readings->habits, followed, number));
}
