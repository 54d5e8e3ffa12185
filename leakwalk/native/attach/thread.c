#include "native/attach/thread.h"

#include <elf.h>
#include <errno.h>
#include <signal.h>
#include <string.h>
#include <sys/ptrace.h>
#include <sys/uio.h>
#include <sys/wait.h>

#include "native/attach/process.h"

#define BIT_OF(signal) (1ULL << ((signal)-1))

/* The kernel resets the handler of one of these if it comes while it is blocked. */
static const ULong faults = BIT_OF(SIGSEGV) | BIT_OF(SIGBUS) | BIT_OF(SIGILL) | BIT_OF(SIGFPE) |
                            BIT_OF(SIGSYS) | BIT_OF(SIGTRAP);

/* Of the one thread that makes calls. */
static struct {
    struct iovec place;
    char bytes[32 * 1024];
} other_sets[2];

Wait thread_wait(pid_t id)
{
    FILE *file = process_file("task/%d/syscall", id);
    Wait wait;
    Addr *a = wait.arguments;

    if (!file || fscanf(file, "%ld %lx %lx %lx %lx %lx %lx %lx %lx", &wait.number, a, a + 1, a + 2,
                        a + 3, a + 4, a + 5, &wait.sp, &wait.pc) != 9)
        wait = (Wait){.number = -1};
    if (file)
        fclose(file);
    return wait;
}

static bool move_registers(int request, pid_t id, const Registers *registers)
{
    struct iovec place = {(void *)registers, sizeof *registers};

    return ptrace(request, id, (long)NT_PRSTATUS, &place) == 0;
}

/* Gives the signal that it stopped for, 0 if it stopped for no signal, or -1 if it has ended. */
static int wait_for_stop(pid_t id)
{
    int status;

    if (waitpid(id, &status, __WALL) != id || !WIFSTOPPED(status))
        return -1;
    return status >> 16 == PTRACE_EVENT_STOP ? 0 : WSTOPSIG(status);
}

bool thread_borrow(Thread *thread, pid_t id, const Wait *wait)
{
    *thread = (Thread){.id = id};
    if (ptrace(PTRACE_SEIZE, id, NULL, NULL) != 0) {
        int error = errno;
        char state = process_status(id, "State")[0];

        if (error == ESRCH || strchr("ZX", state))
            return false;
        process_refuse_tracing(error);
    }
    ptrace(PTRACE_INTERRUPT, id, NULL, NULL);

    long signal = wait_for_stop(id);

    if (signal != 0 || !move_registers(PTRACE_GETREGSET, id, &thread->registers) ||
        ptrace(PTRACE_GETSIGMASK, id, sizeof(ULong), &thread->blocked_signals) != 0) {
        ptrace(PTRACE_DETACH, id, NULL, MAX(signal, 0));
        return false;
    }
    thread->was_asleep = registers_resume_wait(&thread->registers, wait) && wait->number >= 0 &&
                         registers_sp(&thread->registers) == wait->sp;
    return true;
}

static void prepare_for_calls(Thread *thread)
{
    for (unsigned i = 0; registers_other_sets[i]; i++) {
        other_sets[i].place = (struct iovec){other_sets[i].bytes, sizeof other_sets[i].bytes};
        if (ptrace(PTRACE_GETREGSET, thread->id, (long)registers_other_sets[i],
                   &other_sets[i].place))
            other_sets[i].place.iov_len = 0;
    }
    ptrace(PTRACE_SETSIGMASK, thread->id, sizeof(ULong), &(ULong){~faults});
    thread->has_called = true;
}

/* The return to address 0 is a fault too. A signal that another process sent is passed on. */
static int run_to_fault(pid_t id)
{
    long signal = 0;
    siginfo_t info;

    do {
        ptrace(PTRACE_CONT, id, NULL, signal);
        signal = wait_for_stop(id);
        if (signal < 0)
            refuse("it has ended");
    } while (!signal || !(faults & BIT_OF(signal)) ||
             (ptrace(PTRACE_GETSIGINFO, id, NULL, &info) == 0 && info.si_code <= 0));
    return signal;
}

Addr thread_call(Thread *thread, Addr stack, Addr function, const Addr arguments[MOST_ARGUMENTS])
{
    enum { RED_ZONE = 128 };
    Registers registers = thread->registers;
    int signal = SIGSEGV;

    if (!thread->has_called)
        prepare_for_calls(thread);
    if (registers_call(&registers, function, arguments,
                       stack ? stack : registers_sp(&registers) - RED_ZONE) &&
        move_registers(PTRACE_SETREGSET, thread->id, &registers)) {
        signal = run_to_fault(thread->id);
        if (move_registers(PTRACE_GETREGSET, thread->id, &registers) &&
            registers_pc(&registers) == 0)
            return registers_result(&registers);
    }
    thread_give_back(thread);
    refuse("a call that it made for us was stopped: %s", strsignal(signal));
}

void thread_give_back(const Thread *thread)
{
    move_registers(PTRACE_SETREGSET, thread->id, &thread->registers);
    for (unsigned i = 0; thread->has_called && registers_other_sets[i]; i++) {
        if (other_sets[i].place.iov_len)
            ptrace(PTRACE_SETREGSET, thread->id, (long)registers_other_sets[i],
                   &other_sets[i].place);
    }
    if (thread->has_called)
        ptrace(PTRACE_SETSIGMASK, thread->id, sizeof(ULong), &thread->blocked_signals);
    ptrace(PTRACE_DETACH, thread->id, NULL, NULL);
}
