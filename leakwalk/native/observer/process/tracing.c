#include "native/observer/process/tracing.h"

#include <elf.h>
#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/ptrace.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <sys/wait.h>
#include <unistd.h>

#include "native/observer/process/proc.h"

/* A filter can kill, so a child tries. The request is for no process, and fails. */
static bool child_survives_ptrace(void)
{
    int status;
    pid_t child = fork();

    if (child == 0) {
        prctl(PR_SET_DUMPABLE, 0);
        _exit(ptrace(PTRACE_INTERRUPT, getpid(), NULL, NULL) == 0 || errno != ESRCH);
    }
    return child > 0 && waitpid(child, &status, 0) == child && status == 0;
}

bool tracing_is_possible(void)
{
    static int answer = -1;

    if (answer < 0)
        answer = prctl(PR_GET_SECCOMP) <= 0 || child_survives_ptrace();
    return answer;
}

/* The file has the call's number, its arguments, the stack pointer and the program counter. */
Wait tracing_wait_of(int thread)
{
    char *at = (char *)proc_text("task/%d/syscall", thread);

    if (*at < '0' || *at > '9')
        return (Wait){.number = -1};

    Wait wait = {.number = strtol(at, &at, 10)};

    for (unsigned i = 0; i < MOST_ARGUMENTS; i++)
        wait.arguments[i] = strtoull(at, &at, 16);
    wait.sp = strtoull(at, &at, 16);
    wait.pc = strtoull(at, &at, 16);
    return wait;
}

/* When the kernel resumes a call just where it was. */
typedef enum { ALWAYS, UNLESS_SOCKET, IF_NEGATIVE, IF_NULL } Resumption;

typedef struct {
    long number, on_x86; /* The second is for a 32-bit process on amd64. */
    Resumption resumption;
    unsigned timeout; /* The argument that is. */
} KnownCall;

static const KnownCall known_calls[] = {
    {SYS_futex, 240, ALWAYS, 0},
    {SYS_restart_syscall, 0, ALWAYS, 0},
    {SYS_nanosleep, 162, ALWAYS, 0},
    {SYS_clock_nanosleep, 267, ALWAYS, 0},
    {SYS_ppoll, 309, ALWAYS, 0},
    {SYS_pselect6, 308, ALWAYS, 0},
    {SYS_wait4, 114, ALWAYS, 0},
    {SYS_waitid, 284, ALWAYS, 0},
    {SYS_rt_sigsuspend, 179, ALWAYS, 0},
    {SYS_flock, 143, ALWAYS, 0},
    {SYS_read, 3, UNLESS_SOCKET, 0},
    {SYS_readv, 145, UNLESS_SOCKET, 0},
    {SYS_epoll_pwait, 319, IF_NEGATIVE, 3},
    {SYS_rt_sigtimedwait, 177, IF_NULL, 2},
    /* With times of 64 bits: clock_nanosleep, pselect6, ppoll, rt_sigtimedwait and futex. */
    {407, 407, ALWAYS, 0},
    {413, 413, ALWAYS, 0},
    {414, 414, ALWAYS, 0},
    {421, 421, IF_NULL, 2},
    {422, 422, ALWAYS, 0},
#ifndef __aarch64__
    {SYS_pause, 29, ALWAYS, 0},
    {SYS_poll, 168, ALWAYS, 0},
    {SYS_epoll_wait, 256, IF_NEGATIVE, 3},
#endif
#ifdef __x86_64__
    {SYS_select, 142, ALWAYS, 0},
#elif !defined __aarch64__
    {SYS__newselect, 142, ALWAYS, 0},
#endif
};

/* A socket may have a timeout. */
static bool may_be_socket(int descriptor)
{
    struct stat status;
    char path[32];

    snprintf(path, sizeof path, "fd/%d", descriptor);
    return fstatat(proc.folder, path, &status, 0) != 0 || S_ISSOCK(status.st_mode);
}

bool tracing_would_disturb(const Wait *wait, unsigned word_bytes)
{
    for (const KnownCall *call = known_calls; call < known_calls + COUNT_OF(known_calls); call++) {
        Addr timeout = wait->arguments[call->timeout];

        if (wait->number == (word_bytes == sizeof(Addr) ? call->number : call->on_x86))
            return call->resumption == UNLESS_SOCKET ? may_be_socket((int)wait->arguments[0])
                   : call->resumption == IF_NEGATIVE ? (int)timeout >= 0
                                                     : call->resumption == IF_NULL && timeout;
    }
    return wait->number >= 0;
}

bool tracing_would_cut_short(const Wait *wait, unsigned word_bytes)
{
    /* A call that receives is cut short only with MSG_WAITALL, which is in one of its arguments. */
    static const struct {
        long number, on_x86;
        unsigned flags;
    } transfers[] = {
        {SYS_write, 4, 0},
        {SYS_writev, 146, 0},
        {SYS_sendto, 369, 0},
        {SYS_sendmsg, 370, 0},
        {SYS_sendmmsg, 345, 0},
        {SYS_sendfile, 187, 0},
        {SYS_splice, 313, 0},
        {SYS_recvmmsg, 337, 0},
        {SYS_recvfrom, 371, 3},
        {SYS_recvmsg, 372, 2},
#if defined __x86_64__
        {-1, 102, 0},
        {-1, 239, 0}, /* socketcall and sendfile64 */
#elif defined __i386__
        {SYS_socketcall, 0, 0},
        {SYS_sendfile64, 0, 0},
#elif defined __arm__
        {SYS_send, 0, 0},
        {SYS_sendfile64, 0, 0},
        {SYS_recv, 0, 3},
#endif
    };

    for (unsigned i = 0; wait->number >= 0 && i < COUNT_OF(transfers); i++) {
        if (wait->number ==
            (word_bytes == sizeof(Addr) ? transfers[i].number : transfers[i].on_x86))
            return !transfers[i].flags || (wait->arguments[transfers[i].flags] & MSG_WAITALL);
    }
    return false;
}

bool tracing_interrupt(Traced *thread)
{
    return ptrace(PTRACE_SEIZE, thread->id, NULL, NULL) == 0 &&
           ptrace(PTRACE_INTERRUPT, thread->id, NULL, NULL) == 0;
}

/* On x86 these requests give our own layout, whatever the thread's is. */
static bool move_registers(Traced *thread, bool to_thread)
{
#if defined __x86_64__ || defined __i386__
    return ptrace(to_thread ? PTRACE_SETREGS : PTRACE_GETREGS, thread->id, NULL,
                  &thread->registers) == 0;
#else
    return ptrace(to_thread ? PTRACE_SETREGSET : PTRACE_GETREGSET, thread->id, (long)NT_PRSTATUS,
                  &(struct iovec){&thread->registers, sizeof thread->registers}) == 0;
#endif
}

bool tracing_has_stopped(Traced *thread, bool waits)
{
    int status;

    if (thread->is_stopped)
        return true;
    if (waitpid(thread->id, &status, __WALL | (waits ? 0 : WNOHANG)) != thread->id ||
        !WIFSTOPPED(status))
        return false;
    thread->signal = status >> 16 == PTRACE_EVENT_STOP ? 0 : WSTOPSIG(status);
    thread->is_stopped = move_registers(thread, false);
    if (thread->is_stopped && !thread->signal &&
        registers_resume_wait(&thread->registers, &thread->wait))
        move_registers(thread, true);
    return thread->is_stopped;
}

void tracing_let_go(const Traced *thread)
{
    ptrace(PTRACE_DETACH, thread->id, NULL, thread->signal);
}

/* It stops again at once: for the signal or, if that has gone, at its system call. */
bool tracing_discard_signal(Traced *thread, int signal)
{
    ULong blocked;
    int status;

    if (thread->signal || ptrace(PTRACE_GETSIGMASK, thread->id, sizeof blocked, &blocked) != 0)
        return false;
    ptrace(PTRACE_SETSIGMASK, thread->id, sizeof blocked, &(ULong){~(1ULL << (signal - 1))});
    ptrace(PTRACE_SYSCALL, thread->id, NULL, NULL);

    bool has_stopped = waitpid(thread->id, &status, __WALL) == thread->id && WIFSTOPPED(status);

    ptrace(PTRACE_SETSIGMASK, thread->id, sizeof blocked, &blocked);
    return has_stopped && WSTOPSIG(status) == signal;
}
