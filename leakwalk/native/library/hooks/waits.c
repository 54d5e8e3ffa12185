#include "native/library/hooks/waits.h"

#include "native/library/base/lock.h"
#include <stdarg.h>
#include <sys/syscall.h>

#include "native/library/hooks/endings.h"
#include "native/library/hooks/entry.h"

static bool wait_is_announced(void)
{
    if (!(settings.wants_walks | settings.write_on_signal) || !call_is_recorded())
        return false;
    if (thread_status())
        return true;

    ULong signals = signals_block_all(); /* A handler's call of free would not be recorded. */

    enter();

    bool has_record = thread_self() != NULL;

    this_thread.is_inside = false;
    signals_restore(signals);
    return has_record;
}

static __attribute__((noinline)) long wait_announced(WordFunction function, WORDS)
{
    SPILL_REGISTERS();

    Addr outer_sp = wait_begin(stack_pointer_below());
    long result = function(PASS_WORDS);

    wait_end(outer_sp);
    return result;
}

long call_that_waits(WordFunction function, WORDS)
{
    return wait_is_announced() ? wait_announced(function, PASS_WORDS) : function(PASS_WORDS);
}

long call_that_waits_for_events(WordFunction function, WORDS)
{
    if (session_state() == SESSION_COUNTING && !this_thread.is_inside)
        waits_note(&counters->waits, shared_ledger()->births);
    return call_that_waits(function, PASS_WORDS);
}

#define WAITS(name) WRAP(name, call_that_waits(original, PASS_WORDS))
#define POLLS(name, may_block)                                                                     \
    WRAP(name, (may_block) ? call_that_waits_for_events(original, PASS_WORDS)                      \
                           : call_that_waits(original, PASS_WORDS))
#define SLEEPS(name) POLLS(name, true)

/* The C library reads these too, so a bad pointer would fault without us. */
#define TIME(word) timeout_may_block((const void *)(word), 2 * sizeof(long))
#define TIME64(word) timeout_may_block((const void *)(word), sizeof(int64_t) + sizeof(long))

// clang-format off
WAITS(read) WAITS(readv) WAITS(__read_chk) WAITS(write) WAITS(writev) WAITS(splice)
WAITS(sendfile) WAITS(sendfile64) WAITS(connect)
WAITS(recv) WAITS(recvfrom) WAITS(__recv_chk)
WAITS(send) WAITS(sendto) WAITS(sendmsg) WAITS(sendmmsg)
POLLS(epoll_wait, (int)d) POLLS(epoll_pwait, (int)d) SLEEPS(epoll_pwait2)
POLLS(poll, (int)c) POLLS(__poll_chk, (int)c) POLLS(ppoll, TIME(c))
POLLS(select, TIME(e)) POLLS(pselect, TIME(e))
SLEEPS(sleep) SLEEPS(usleep) SLEEPS(nanosleep) SLEEPS(clock_nanosleep)
WAITS(pause) WAITS(sigsuspend) WAITS(sigwait) WAITS(sigwaitinfo) WAITS(sigtimedwait)
WAITS(semop) WAITS(semtimedop) WAITS(msgrcv) WAITS(wait) WAITS(waitpid) WAITS(wait4)
WAITS(sem_wait) WAITS(sem_timedwait) WAITS(sem_clockwait) WAITS(pthread_barrier_wait)
WAITS(pthread_cond_wait) WAITS(pthread_cond_timedwait) WAITS(pthread_cond_clockwait)

#if __SIZEOF_LONG__ == 4
POLLS(__ppoll64, TIME64(c)) POLLS(__select64, TIME64(e)) POLLS(__pselect64, TIME64(e))
SLEEPS(__epoll_pwait2_time64) SLEEPS(__nanosleep64) SLEEPS(__clock_nanosleep_time64)
WAITS(__sendmsg64) WAITS(__sendmmsg64) WAITS(__sigtimedwait64) WAITS(__semtimedop64)
WAITS(__sem_timedwait64) WAITS(__sem_clockwait64) WAITS(__pthread_cond_timedwait64)
WAITS(__pthread_cond_clockwait64)
#endif

static bool system_call_waits(long number)
// clang-format on
{
    enum { FUTEX_TIME64 = 422, IO_URING_ENTER = 426 }; /* These are the same on every target. */

    return number == SYS_futex || number == FUTEX_TIME64 || number == IO_URING_ENTER ||
           number == SYS_io_getevents;
}

static __attribute__((noinline)) long wait_in_system_call(long number, WORDS)
{
    SPILL_REGISTERS();

    Addr outer_sp = wait_begin(stack_pointer_below());
    long result = next.syscall(number, PASS_WORDS);

    wait_end(outer_sp);
    return result;
}

/* Rust's and C++'s libraries wait through this. */
EXPORTED long wrap_syscall(long number, WORDS) __asm__("syscall");
long wrap_syscall(long number, WORDS)
{
    if (UNLIKELY(!next.syscall))
        next_find();
    if (number == SYS_exit_group)
        a = endings_finish((int)a);
    return system_call_waits(number) && wait_is_announced()
               ? wait_in_system_call(number, PASS_WORDS)
               : next.syscall(number, PASS_WORDS);
}
