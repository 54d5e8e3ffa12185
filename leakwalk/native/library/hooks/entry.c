#include "native/library/hooks/entry.h"

#include "native/library/hooks/requests.h"

static void serve_alarm(void)
{
    Look look = alarms_take_turn();

    if (look || (Long)shared_ledger()->live.heap >= counters->alarm_bytes)
        request(REQUEST_GROWTH + look, NULL);
    alarms_set();
}

void leave_slowly(void)
{
    if (session_state() != SESSION_COUNTING)
        return;
    if (__atomic_exchange_n(&alarms.is_raised, false, __ATOMIC_RELAXED))
        serve_alarm();
    if (observer_wants_something())
        serve_observer();
}

static __thread ULong programs_signals;

static void leave_unblocking(void)
{
    leave();
    signals_restore(programs_signals);
}

/* A handler may leave open or close by longjmp, which must not cut a record in two. */
bool enter_locked(StackNode *node)
{
    if (!call_is_recorded() || !session_is_for_this_process())
        return false;
    programs_signals = signals_block_all();
    enter();

    Thread *thread = thread_self();

    if (!thread) {
        leave_unblocking();
        return false;
    }
    if (node)
        stack_take(&thread->stack);
    recorder_lock();
    if (node)
        *node = stack_node(&thread->stack);
    return true;
}

void leave_locked(void)
{
    recorder_unlock();
    leave_unblocking();
}
