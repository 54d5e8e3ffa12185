#include "native/library/hooks/pauses.h"

#include <time.h>

#include "native/library/counting/cells.h"
#include "native/shared/system_calls.h"

__attribute__((noinline)) Addr stack_pointer_below(void)
{
    return (Addr)__builtin_dwarf_cfa();
}

/* A nap counts for no more than its length, since both processes may have been frozen together. */
bool observer_is_silent(Silence *since)
{
    enum { PATIENCE_MS = 4000 };
    uint32_t pulse = __atomic_load_n(&counters->pulse, __ATOMIC_RELAXED);
    unsigned now = coarse_milliseconds();

    since->milliseconds =
        pulse == since->pulse ? since->milliseconds + MIN(now - since->looked_at, PULSE_MS) : 0;
    since->pulse = pulse;
    since->looked_at = now;
    if (since->milliseconds > PATIENCE_MS)
        __atomic_fetch_or(&counters->wants, WANTS_STOP, __ATOMIC_SEQ_CST);
    return __atomic_load_n(&counters->wants, __ATOMIC_RELAXED) & WANTS_STOP;
}

static bool take_want(uint32_t want)
{
    return __atomic_fetch_and(&counters->wants, ~want, __ATOMIC_SEQ_CST) & want;
}

static void pause_for_observer(void)
{
    unsigned start = coarse_milliseconds();
    Silence silence = {0};

    for (uint32_t wants;
         (wants = __atomic_load_n(&counters->wants, __ATOMIC_SEQ_CST)) & WANTS_ANY_PAUSE;) {
        bool is_brief = wants & WANTS_BRIEF_PAUSE;

        if (is_brief ? coarse_milliseconds() - start >= LONGEST_PAUSE_MS
                     : observer_is_silent(&silence)) {
            take_want(is_brief ? WANTS_BRIEF_PAUSE : WANTS_ANY_PAUSE);
            futex_wake(&counters->wants);
        } else {
            futex_wait(&counters->wants, wants, is_brief ? LONGEST_PAUSE_MS / 8 : PULSE_MS);
        }
    }
}

static __attribute__((noinline)) void do_as_wanted(void)
{
    if (take_want(WANTS_SIGNAL_TAKEN))
        SYSTEM_CALL(rt_sigtimedwait, &(ULong){1ULL << (settings.write_on_signal - 1)}, NULL,
                    &(struct timespec){0}, sizeof(ULong));
    pause_for_observer();
    if ((counters->wants & WANTS_STOP) &&
        __atomic_exchange_n(&session_page.state, SESSION_NONE, __ATOMIC_ACQ_REL) != SESSION_NONE)
        cells_clear();
}

/* The observer sets its wants and then looks at the threads, and a thread does the reverse. So one
 * of them sees the other. */
static Addr announce(Addr sp)
{
    ThreadStatus *status = session_state() == SESSION_COUNTING ? thread_status() : NULL;

    return status ? __atomic_exchange_n(&status->waiting_sp, sp, __ATOMIC_SEQ_CST) : 0;
}

Addr wait_begin(Addr sp)
{
    Addr outer_sp = announce(sp);

    if (observer_wants_something())
        do_as_wanted();
    return outer_sp;
}

void wait_end(Addr outer_sp)
{
    for (Addr sp; sp = announce(outer_sp),
                  session_state() == SESSION_COUNTING && observer_wants_something();) {
        announce(sp);
        do_as_wanted();
    }
}

void serve_observer(void)
{
    SPILL_REGISTERS();
    wait_end(wait_begin(stack_pointer_below()));
    __asm__ volatile(""); /* A tail call would take the registers back. */
}
