/* The wrappers of the calls in which a thread waits or transfers data. See pauses.h. */
#pragma once

#include "native/library/hooks/next.h"

long call_that_waits(WordFunction function, WORDS);

/* The same, for one that record/ledger/waits.h counts. */
long call_that_waits_for_events(WordFunction function, WORDS);
