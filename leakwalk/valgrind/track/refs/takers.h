/* A *taker* is a function that takes over its argument's reference. One that always forgets to
 * release it has no habit that shows so, and seems to borrow. Its callers show what they expect. */
#pragma once

#include "valgrind/track/refs/last_calls.h"

/* Call it for each lost block, before asking about any. */
void takers_survey(Readings *readings, const Followed *followed, Bool has_count);

/* Whether a call in a lost block's history, which seems to borrow it, was to take it over. */
Bool takers_include(Readings *readings, const Followed *followed, SizeT number);
