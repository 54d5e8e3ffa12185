/* How a wrapper enters the recorder, and leaves it. */
#pragma once

#include "native/counting/counts.h"
#include "native/hooks/next.h"
#include "native/host/host.h"
#include "native/writing/saving.h"

/* If not, the wrapper only forwards. */
static inline bool call_is_recorded(void)
{
    return LIKELY(is_recording() && !this_thread.is_inside);
}

static inline void enter(void)
{
    this_thread.is_inside = true;
}

/* Does what had to wait until no lock was held. */
void leave_slowly(void);

static inline void leave(void)
{
    if (UNLIKELY(this_thread.put_off_signal |
                 __atomic_load_n(&counts_have_grown, __ATOMIC_RELAXED)))
        leave_slowly();
    this_thread.is_inside = false;
}

/* For what is rarer than a block: enters, and takes the recorder's lock. Gives the context of the
 * call if that is asked for. False, with nothing done, if the call is not to be recorded. */
bool enter_locked(ContextId *context);
void leave_locked(void);
