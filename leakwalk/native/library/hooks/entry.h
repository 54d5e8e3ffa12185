/* How a wrapper enters the library, and leaves it. */
#pragma once

#include "native/library/counting/alarms.h"
#include "native/library/counting/counts.h"
#include "native/library/counting/shared_ledger.h"
#include "native/library/hooks/next.h"
#include "native/library/hooks/pauses.h"
#include "native/library/sharing/journal.h"

/* A child of fork puts that off, so that one which only goes on to exec pays next to nothing. */
bool begin_counting_in_child(void);

/* If not, the wrapper only forwards. */
static inline bool call_is_recorded(void)
{
    SessionState state = session_state();

    return LIKELY(!this_thread.is_inside) &&
           (LIKELY(state == SESSION_COUNTING) ||
            (state == SESSION_FORKED && begin_counting_in_child()));
}

static inline void enter(void)
{
    this_thread.is_inside = true;
}

/* Does what had to wait until the records were in order. */
void leave_slowly(void);

static inline void leave(void)
{
    if (UNLIKELY(__atomic_load_n(&counters->wants, __ATOMIC_RELAXED) |
                 __atomic_load_n(&alarms.is_raised, __ATOMIC_RELAXED)))
        leave_slowly();
    this_thread.is_inside = false;
}

/* What a larger block was used for before stays in it, since to clear it could make it resident. */
enum { LARGEST_CLEARED = 16384 };

/* Inside the library, before the allocator has the block back. */
static inline void note_free(void *memory)
{
    /* Before the block goes, since what holds the rest may still be reached through it. */
    if (UNLIKELY((Long)shared_ledger()->live.heap < alarms.fall_size)) {
        alarms_raise();
        leave_slowly();
    }

    Thread *thread = thread_self();
    /* The allocator's header comes while the cell does. */
    __builtin_prefetch((size_t *)memory - 1);
    if (LIKELY(thread))
        counts_note_free(thread, (Addr)memory);
}

/* For what is rarer than a block: enters, and takes the recorder's lock. Gives the stack of the
 * call if that is asked for. False, with nothing done, if the call is not to be recorded. */
bool enter_locked(StackNode *node);
void leave_locked(void);

/* Adds the present time to the fields. */
#define JOURNAL_EVENT(kind, ...) JOURNAL(kind, __VA_ARGS__, shared_ledger_milliseconds())
