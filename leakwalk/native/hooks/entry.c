#include "native/hooks/entry.h"

void leave_slowly(void)
{
    if (counts_take_growth() && saving_is_for_this_process())
        saving_write_numbered(false);

    int signal = this_thread.put_off_signal;
    this_thread.put_off_signal = 0;
    if (signal)
        raise(signal);
}

bool enter_locked(ContextId *context)
{
    if (!call_is_recorded() || !saving_is_for_this_process())
        return false;
    enter();

    Thread *thread = thread_self();
    if (!thread) {
        leave();
        return false;
    }
    if (context)
        stack_take(&thread->stack);
    thread_lock(thread);
    pthread_mutex_lock(&recorder_lock);
    if (context)
        *context = stack_context(&thread->stack);
    counts_tick();
    return true;
}

void leave_locked(void)
{
    pthread_mutex_unlock(&recorder_lock);
    thread_unlock(this_thread.thread);
    leave();
}
