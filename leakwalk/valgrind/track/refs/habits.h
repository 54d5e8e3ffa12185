/* A function's *habit* is what it does with a block that it gets in one way: as a certain argument,
 * or from a certain call. Habits are drawn from all the outcomes so far, in a walk. */
#pragma once

#include "record/track/refs/outcomes.h"

typedef struct Habits Habits;

/* O(outcomes). The result lasts as long as the arena. */
Habits *habits_survey(Arena *arena);

/* Those bits of an outcome's key that some code reads, and that are no stale copies. */
unsigned habits_arguments(Habits *habits, const Outcome *outcome);
unsigned habits_results(Habits *habits, const Outcome *outcome);

/* The references that a call has gained, and neither stored nor returned. It is 0 for one that only
 * borrows the block, and -1 for one that takes over its caller's reference. */
int habits_surplus(Habits *habits, const Outcome *outcome);

/* The grounds for blaming a call, from the weakest. */
typedef enum {
    GROUNDS_NONE,
    GROUNDS_RARE_WAY, /* It mostly does more, but has done as little for a block that was freed. */
    GROUNDS_REMOVAL,  /* It removed a stored pointer, and released nothing. */
    GROUNDS_MAY_OWN,  /* It did nothing with an argument, and has no habit to judge that by. */
    GROUNDS_HIGHER_COUNT, /* It left the count higher than it does for blocks that are freed. */
    GROUNDS_SURPLUS,      /* It gained a reference, and put it nowhere. */
    GROUNDS_TAKER,        /* Its callers expect it to take its argument over. See takers.h. */
    GROUNDS_OUT_OF_HABIT, /* At other times it does more, and for freed blocks always. */
} Grounds;

Grounds habits_grounds(Habits *habits, const Outcome *outcome);

/* Whether a function has released any reference, to any block. */
bool habits_ever_releases(Habits *habits, const Outcome *outcome);

/* Whether a function has ever freed its argument, or taken over its reference. */
bool habits_ever_takes_over(Habits *habits, const Outcome *outcome);

/* Whether a function has been lent a block that was freed later. */
bool habits_ever_borrows(Habits *habits, const Outcome *outcome);

/* Whether all that a function has ever done is to take a reference to its argument. */
bool habits_only_retains(Habits *habits, const Outcome *outcome);
