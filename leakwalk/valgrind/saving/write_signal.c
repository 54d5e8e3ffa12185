/* The tool interface has no way to take a signal from the program. But before it delivers one, the
 * core asks its gdbserver whether to, so the link wraps that question. */
#include "valgrind/saving/write_signal.h"

#include "record/heap/recording.h"
#include "valgrind/arch/arch.h"
#include "valgrind/options/options.h"
#include "valgrind/saving/saving.h"

/* The call that has just failed with EINTR, if no thread has run since. */
static struct {
    ThreadId thread;
    UWord number, first_argument;
} interrupted;

Bool real_report_signal(vki_siginfo_t *info,
                        ThreadId thread) __asm__("__real_vgPlain_gdbserver_report_signal");
Bool wrapped_report_signal(vki_siginfo_t *info,
                           ThreadId thread) __asm__("__wrap_vgPlain_gdbserver_report_signal");

Bool wrapped_report_signal(vki_siginfo_t *info, ThreadId thread)
{
    if (info->si_signo != options.write_on_signal) {
        interrupted.thread = VG_INVALID_THREADID;
        return real_report_signal(info, thread);
    }
    if (interrupted.thread == thread)
        arch_repeat_syscall(thread, interrupted.number, interrupted.first_argument);
    interrupted.thread = VG_INVALID_THREADID;
    saving_write_numbered();
    return False;
}

void write_signal_after_syscall(ThreadId thread, UInt number, const UWord *arguments, SysRes result)
{
    if (!options.write_on_signal)
        return;
    if (sr_isError(result) && sr_Err(result) == VKI_EINTR) {
        interrupted.thread = thread;
        interrupted.number = number;
        interrupted.first_argument = arguments[0];
    } else if (number == __NR_rt_sigtimedwait && !sr_isError(result) &&
               (Int)sr_Res(result) == options.write_on_signal) {
        arch_repeat_syscall(thread, number, arguments[0]);
        saving_write_numbered();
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
