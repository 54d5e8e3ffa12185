/* The tool interface has no way to take a signal from the program. But before it delivers one, the
 * core asks its gdbserver whether to, so the link wraps that question. */
#include "valgrind/saving/write_signal.h"

#include "record/heap/recording.h"
#include "record/saving/saving.h"
#include "valgrind/arch/arch.h"
#include "valgrind/options/options.h"
#include "valgrind/platform/system_calls.h"

/* The call that has just failed with EINTR, if no thread has run since. */
static struct {
    ThreadId thread;
    UWord number, first_argument;
} interrupted;

Bool wrapped_gdbserver_report_signal(vki_siginfo_t *info, ThreadId thread)
{
    if (info->si_signo != options.write_on_signal) {
        interrupted.thread = VG_INVALID_THREADID;
        return real_gdbserver_report_signal(info, thread);
    }
    if (interrupted.thread == thread)
        arch_repeat_syscall(thread, interrupted.number, interrupted.first_argument);
    interrupted.thread = VG_INVALID_THREADID;
    saving_write_numbered();
    return False;
}

static Bool waits_for_signal(UInt number)
{
    return number == __NR_rt_sigtimedwait || number == __NR_rt_sigtimedwait_time64;
}

static Bool reads_signals(UInt number)
{
    return number == __NR_signalfd || number == __NR_signalfd4;
}

static void take_from_signalfd(Int descriptor, const vki_sigset_t *asked)
{
    vki_sigset_t others = *asked;

    VG_(sigdelset)(&others, options.write_on_signal);
    system_call(__NR_signalfd4, descriptor, (UWord)&others, sizeof others);
}

void write_signal_after_syscall(ThreadId thread, UInt number, const UWord *arguments, SysRes result)
{
    if (!options.write_on_signal)
        return;
    if (sr_isError(result) && sr_Err(result) == VKI_EINTR) {
        interrupted.thread = thread;
        interrupted.number = number;
        interrupted.first_argument = arguments[0];
    } else if (waits_for_signal(number) && !sr_isError(result) &&
               (Int)sr_Res(result) == options.write_on_signal) {
        arch_repeat_syscall(thread, number, arguments[0]);
        saving_write_numbered();
    } else if (reads_signals(number) && !sr_isError(result)) {
        take_from_signalfd((Int)sr_Res(result), (const vki_sigset_t *)arguments[1]);
    }
}

/* If the program blocks the signal in every thread, it stays pending until we fetch it. */
void write_signal_tick(void)
{
    enum { POLL_MS = 50 };
    static ULong due_ms;
    vki_sigset_t wanted = {0};
    vki_siginfo_t info;

    interrupted.thread = VG_INVALID_THREADID;
    if (!options.write_on_signal || recording.clock.milliseconds < due_ms)
        return;
    due_ms = recording.clock.milliseconds + POLL_MS;
    VG_(sigaddset)(&wanted, options.write_on_signal);
    if (VG_(sigtimedwait_zero)(&wanted, &info) > 0)
        saving_write_numbered();
}
