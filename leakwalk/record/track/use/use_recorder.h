/* --track=use: works out each block's use from the use shadow, whose 7 bits of time number the
 * ticks. When those run out, a *sweep* moves the whole shadow into the blocks' records, and clears
 * it. Otherwise a block's shadow is read only as it is freed, or when a question is asked. The
 * caller holds the recorder's lock. */
#pragma once

#include "core/model/use.h"
#include "record/ledger/clock.h"
#include "record/track/use/use_shadow.h"

extern bool use_is_recorded;

/* The UseByte that a read leaves now. A write leaves its time, and keeps the read bit as it is. */
extern Addr use_byte_of_read;

/* Before the first block is born. */
void use_recorder_start(const Clock *clock);

/* Call often, but not inside a change to the heap. */
void use_recorder_tick(void);

/* For accesses that generated code does not record, such as a system call's. */
void use_recorder_note(Addr start, size_t length, bool writes);

/* Accesses by way of the stack pointer are not recorded, but a stack can be a block. */
static inline void use_recorder_note_stack(Addr sp)
{
    if (UNLIKELY(use_is_recorded))
        use_recorder_note(sp - 1, 1, false);
}

/* The program has begun to end. Destructors visit all that they free, so from now on an access
 * shows that a block is touched or read, but does not keep it from being idle. That is undone if
 * an epoch begins, or if ending takes as long as all that went before. */
void use_recorder_stop_clock(void);

/* O(granules of live blocks). The caller destroys it. It is zeroed if use is not recorded. */
UseProfile use_recorder_profile(void);
