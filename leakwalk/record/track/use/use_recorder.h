/* --track=use: follows every block's use, from the stamps that accesses leave.
 *
 * A stamp's number stands for a tick. When the numbers run out, a *sweep* folds all stamps into
 * their blocks' records and clears them. Otherwise a block's stamps are read only as it dies, or
 * when a question is asked. The caller holds the recorder's lock. */
#pragma once

#include "core/model/use.h"
#include "record/ledger/clock.h"
#include "record/track/use/use_shadow.h"

extern bool use_is_recorded;

/* The Stamp that a read leaves now. A write leaves its number, and keeps the bit that is there. */
extern Addr use_byte_of_read;

/* Before the first block is born. */
void use_recorder_start(const Clock *clock);

/* Call often, but not inside a change to the heap. */
void use_recorder_tick(void);

/* For accesses that the running code does not stamp. */
void use_recorder_note(Addr start, size_t length, bool writes);

/* Accesses by way of the stack pointer leave no stamp, and a stack can be a block. */
static inline void use_recorder_note_stack(Addr sp)
{
    if (UNLIKELY(use_is_recorded))
        use_recorder_note(sp - 1, 1, false);
}

/* The program has begun to end. Destructors visit all that they free, so from now on an access
 * shows that a block is touched or read, but does not keep it from being idle. That is undone if
 * an epoch begins, or if ending takes as long as all that went before. */
void use_recorder_stop_clock(void);

/* O(stamps of live blocks). The caller destroys it. It is zeroed if use is not recorded. */
UseProfile use_recorder_profile(void);
