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

#define WAITS(name) WRAP(name, call_that_waits(original, PASS_WORDS))

// clang-format off
WAITS(read) WAITS(readv) WAITS(__read_chk) WAITS(write) WAITS(writev) WAITS(splice)
WAITS(sendfile) WAITS(sendfile64) WAITS(connect)
WAITS(recv) WAITS(recvfrom) WAITS(__recv_chk)
WAITS(send) WAITS(sendto) WAITS(sendmsg) WAITS(sendmmsg)
WAITS(epoll_wait) WAITS(epoll_pwait) WAITS(epoll_pwait2) WAITS(poll) WAITS(ppoll) WAITS(__poll_chk)
WAITS(select) WAITS(pselect) WAITS(pause) WAITS(sleep) WAITS(usleep) WAITS(nanosleep)
WAITS(clock_nanosleep) WAITS(sigsuspend) WAITS(sigwait) WAITS(sigwaitinfo) WAITS(sigtimedwait)
WAITS(semop) WAITS(semtimedop) WAITS(msgrcv) WAITS(wait) WAITS(waitpid) WAITS(wait4)
WAITS(sem_wait) WAITS(sem_timedwait) WAITS(sem_clockwait) WAITS(pthread_barrier_wait)
WAITS(pthread_cond_wait) WAITS(pthread_cond_timedwait) WAITS(pthread_cond_clockwait)

#if __SIZEOF_LONG__ == 4
WAITS(__sendmsg64) WAITS(__sendmmsg64) WAITS(__ppoll64)
WAITS(__epoll_pwait2_time64) WAITS(__select64) WAITS(__pselect64) WAITS(__nanosleep64)
WAITS(__clock_nanosleep_time64) WAITS(__sigtimedwait64) WAITS(__semtimedop64)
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
