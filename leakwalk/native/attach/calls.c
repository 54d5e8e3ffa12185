#include "native/attach/calls.h"

#include <elf.h>
#include <signal.h>
#include <sys/ptrace.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <sys/wait.h>
#include <time.h>

#include "native/attach/refusals.h"
#include "native/attach/way_back.h"
#include "native/observer/process/proc.h"
#include "native/shared/target.h"

#define BIT_OF(signal) (1ULL << ((signal)-1))

/* The kernel resets the handler of one of these if it comes while it is blocked. */
static const ULong faults = BIT_OF(SIGSEGV) | BIT_OF(SIGBUS) | BIT_OF(SIGILL) | BIT_OF(SIGFPE) |
                            BIT_OF(SIGSYS) | BIT_OF(SIGTRAP);

/* A thread in setuid holds a lock that dlopen needs, until every other has handled this. */
enum { SET_ID_SIGNAL = 33 };

enum { AT_SYSTEM_CALL = SIGTRAP | 0x80 };

static ThreadContext saved;

static struct {
    int id;
    Addr code, frame, sp;
    bool is_in_system_call;
} borrowed;

static bool move_set(int request, long kind, void *bytes, size_t *size)
{
    struct iovec place = {bytes, *size};

    *size = ptrace(request, borrowed.id, kind, &place) == 0 ? place.iov_len : 0;
    return *size;
}

static bool move_general(int request, Registers *registers)
{
    return move_set(request, NT_PRSTATUS, registers, &(size_t){sizeof *registers});
}

static void move_others(int request)
{
    for (unsigned i = 0; registers_other_sets[i]; i++) {
        RegisterSet *set = &saved.others[i];

        if (request == PTRACE_GETREGSET)
            set->size = sizeof set->bytes;
        if (set->size)
            move_set(request, registers_other_sets[i], set->bytes, &set->size);
    }
}

/* Gives what it stops for next, as waitid does. The stop is not taken, so that the kernel still
 * delivers its signal if we die. */
static int run(int request, long signal)
{
    siginfo_t stop;

    ptrace(request, borrowed.id, NULL, signal);
    if (waitid(P_PID, borrowed.id, &stop, WSTOPPED | WEXITED | WNOWAIT | __WALL) != 0 ||
        stop.si_code != CLD_TRAPPED)
        refuse("it has ended");
    return stop.si_status;
}

static int signal_of(int stop)
{
    return stop == AT_SYSTEM_CALL || stop >> 8 ? 0 : stop;
}

/* Not one that another process has sent. */
static bool is_fault(int signal)
{
    siginfo_t info;

    return signal && (faults & BIT_OF(signal)) &&
           ptrace(PTRACE_GETSIGINFO, borrowed.id, NULL, &info) == 0 && info.si_code > 0;
}

/* Signals are passed on. */
static void run_until(int request, bool (*is_wanted)(int stop))
{
    for (int stop = 0; !is_wanted(stop = run(request, signal_of(stop)));) {
        if (is_fault(signal_of(stop))) {
            calls_end();
            refuse("a call that it made for us was stopped: %s", strsignal(stop));
        }
    }
}

static bool is_system_call(int stop)
{
    return stop == AT_SYSTEM_CALL;
}

static bool is_interruption(int stop)
{
    return stop >> 8 == PTRACE_EVENT_STOP;
}

/* Only ptrace can write to code on every kernel. */
static bool write_code(Addr at)
{
    for (size_t done = 0; done < sizeof way_back_code; done += sizeof(Addr)) {
        Addr word;

        memcpy(&word, way_back_code + done, sizeof word);
        if (ptrace(PTRACE_POKETEXT, borrowed.id, at + done, word) != 0)
            return false;
    }
    return true;
}

void calls_begin(const Traced *thread, Addr spare_code)
{
    saved.traced = *thread;
    borrowed = (typeof(borrowed)){thread->id, .code = spare_code};
    move_others(PTRACE_GETREGSET);
    if (ptrace(PTRACE_SETOPTIONS, thread->id, NULL, (long)PTRACE_O_TRACESYSGOOD) != 0 ||
        ptrace(PTRACE_GETSIGMASK, thread->id, sizeof(ULong), &saved.blocked_signals) != 0 ||
        !(borrowed.frame =
              way_back_write_frame(&saved, registers_sp(&thread->registers) - RED_ZONE_BYTES)) ||
        !write_code(spare_code)) {
        tracing_let_go(thread);
        refuse(proc_is_gone() ? "it has ended" : "its memory cannot be written");
    }
    borrowed.sp = borrowed.frame;
}

Addr calls_push(const void *bytes, size_t size)
{
    borrowed.sp = ROUND_DOWN(borrowed.sp - size, 16);
    proc_write(borrowed.sp, bytes, size);
    return borrowed.sp;
}

static Wait run_to_next_system_call(void)
{
    if (borrowed.is_in_system_call)
        run_until(PTRACE_SYSCALL, is_system_call);
    run_until(PTRACE_SYSCALL, is_system_call);
    borrowed.is_in_system_call = true;
    return tracing_wait_of(borrowed.id);
}

/* The signals are blocked only once the thread has a way to unblock them. */
Addr calls_make(Addr function, Addr first, Addr second, CallWatcher *watch)
{
    Registers registers = saved.traced.registers;
    Wait call;

    if (!registers_call(&registers, function, (Addr[MOST_ARGUMENTS]){first, second}, borrowed.sp) ||
        !way_back_set(&registers, borrowed.code, borrowed.frame) ||
        !move_general(PTRACE_SETREGSET, &registers)) {
        calls_end();
        refuse(proc_is_gone() ? "it has ended" : "its stack cannot be written");
    }
    ptrace(PTRACE_SETSIGMASK, borrowed.id, sizeof(ULong),
           &(ULong){saved.blocked_signals | ~(faults | BIT_OF(SET_ID_SIGNAL))});
    while (call = run_to_next_system_call(), call.pc - borrowed.code >= sizeof way_back_code) {
        if (watch && !watch(&call)) {
            way_back_replace_call(borrowed.id, SYS_getpid, NULL);
            break;
        }
    }

    /* At a system call, not every register can be set. */
    ptrace(PTRACE_INTERRUPT, borrowed.id, NULL, NULL);
    run_until(PTRACE_CONT, is_interruption);
    borrowed.is_in_system_call = false;
    return call.arguments[0];
}

long calls_replace(long number, Addr first, Addr second)
{
    Registers registers;

    way_back_replace_call(borrowed.id, number, (Addr[]){first, second});
    run_until(PTRACE_SYSCALL, is_system_call);
    borrowed.is_in_system_call = false;
    return move_general(PTRACE_GETREGSET, &registers) ? (long)registers_result(&registers) : -1;
}

/* The kernel keeps the time that is left of these. On x86 the registers say so, and on ARM it has
 * forgotten by now, and would start them again. */
static bool needs_restart_call(void)
{
#if defined __arm__ || defined __aarch64__
    enum { CLOCK_NANOSLEEP_64 = 407 };
    const Wait *wait = &saved.traced.wait;

    if (!registers_resume_wait(&saved.traced.registers, wait))
        return false;
    if (wait->number == SYS_clock_nanosleep || wait->number == CLOCK_NANOSLEEP_64)
        return !(wait->arguments[1] & TIMER_ABSTIME);
#ifdef __arm__
    if (wait->number == SYS_poll || wait->number == SYS_restart_syscall)
        return true;
#endif
    return wait->number == SYS_nanosleep;
#else
    return false;
#endif
}

/* The general registers come last, since until then the signal frame can still restore all. */
void calls_end(void)
{
    move_others(PTRACE_SETREGSET);
    ptrace(PTRACE_SETSIGMASK, borrowed.id, sizeof(ULong), &saved.blocked_signals);
    move_general(PTRACE_SETREGSET, &saved.traced.registers);
    if (needs_restart_call()) {
        int stop = run(PTRACE_SYSCALL, 0);

        if (is_system_call(stop))
            way_back_replace_call(borrowed.id, SYS_restart_syscall, NULL);
        saved.traced.signal = signal_of(stop);
    }
    tracing_let_go(&saved.traced);
}
