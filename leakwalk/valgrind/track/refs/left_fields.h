/* Finds, in a lost block's history, the call that ended a holder and left the block in it. Each
 * looks at the calls that ended after an event of the block's. The note has no context if there is
 * none. */
#pragma once

#include "record/track/refs/followed_blocks.h"
#include "valgrind/track/refs/readings.h"

/* One that has released other fields. `distance` is as in a Teardown. */
Note left_fields_teardown(Readings *readings, const Followed *followed, UInt since,
                          Bool was_holder_freed, UWord *distance);

/* For a holder that was freed later. A finalizer that forgets its one field has no other releases
 * to show what it is, and is known by its name. */
Note left_fields_finalizer(Readings *readings, const Followed *followed, UInt since);
