/* A signal handler that has interrupted malloc can leave by longjmp, and then the thread is no
 * longer inside the library. At most the block of that call is missed. */
#include "native/library/hooks/entry.h"

static void before_jump(void)
{
    ThreadStatus *status = session_state() == SESSION_COUNTING ? thread_status() : NULL;

    if (status)
        status->waiting_sp = status->is_resizing = 0;
    if (!this_thread.is_inside)
        return;
    if (recorder_lock_is_ours())
        recorder_unlock();
    if (this_thread.thread)
        stack_forget(&this_thread.thread->stack);
    this_thread.is_inside = false;
}

#define JUMPS(name) WRAP(name, (before_jump(), original(PASS_WORDS)))

// clang-format off
JUMPS(longjmp) JUMPS(_longjmp) JUMPS(siglongjmp) JUMPS(__longjmp_chk)
    // clang-format on
