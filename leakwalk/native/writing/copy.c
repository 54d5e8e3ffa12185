/* Other threads' registers are taken with ptrace, by a brief child that shares our memory. A signal
 * would not reach a thread that blocks it, and would fail the system call that a thread sleeps in.
 * That child makes the copy while the threads are stopped.
 *
 * Where ptrace is refused, the threads run on. The copy is still of one moment, since a thread that
 * writes to a page which has been copied waits until all have. */
#include "native/writing/copy.h"

#include "core/base/text.h"
#include "native/host/own_memory.h"
#include "native/host/target.h"
#include "native/roots/stacks.h"

#include <dirent.h>
#include <elf.h>
#include <errno.h>
#include <fcntl.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/ptrace.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <sys/wait.h>
#include <unistd.h>

enum { MOST_THREADS = 1 << 14, COPY_STACK_BYTES = 1 << 20, TRACER_STACK_BYTES = 1 << 16 };

typedef struct {
    bool is_seized;
    int signal; /* One that it was about to get. */
    Wait wait;
} Traced;

static struct {
    _Alignas(16) char copy_stack[COPY_STACK_BYTES];
    char tracer_stack[TRACER_STACK_BYTES];
    SeenThread seen[MOST_THREADS];
    Traced traced[MOST_THREADS];
    CopyJob job;
    int process, copy, error;
} * room;

static bool is_seen(int id)
{
    for (unsigned i = 0; i < seen_threads.count; i++) {
        if (seen_threads.all[i].kernel_id == id)
            return true;
    }
    return false;
}

static int open_in_tasks(const char *name)
{
    char path[64];

    snprintf(path, sizeof path, "/proc/%d/task/%s", room->process, name);
    return open(path, O_RDONLY | O_CLOEXEC);
}

/* Adds those that are new, and gives whether there were any. */
static bool list_threads(void)
{
    unsigned before = seen_threads.count;
    int folder = open_in_tasks("");
    _Alignas(ULong) char entries[2048];

    for (long length; (length = syscall(SYS_getdents64, folder, entries, sizeof entries)) > 0;) {
        for (char *at = entries; at < entries + length; at += ((struct dirent64 *)at)->d_reclen) {
            int id = (int)strtol(((struct dirent64 *)at)->d_name, NULL, 10);

            if (id && id != room->job.idle_thread && seen_threads.count < MOST_THREADS &&
                !is_seen(id))
                seen_threads.all[seen_threads.count++] = (SeenThread){.kernel_id = id};
        }
    }
    close(folder);
    return seen_threads.count > before;
}

/* The file has the call's number, its arguments, the stack pointer and the program counter. */
static Wait wait_of(int id)
{
    char text[256] = "";
    char *at = text;

    snprintf(text, sizeof text, "%d/syscall", id);
    int file = open_in_tasks(text);
    ssize_t length = read(file, text, sizeof text - 1);
    close(file);
    if (length <= 0 || !is_digit(*text))
        return (Wait){.number = -1};
    text[length] = '\0';

    Wait wait = {.number = strtol(text, &at, 10)};
    for (unsigned i = 0; i < MOST_ARGUMENTS; i++)
        wait.arguments[i] = strtoull(at, &at, 16);
    wait.sp = strtoull(at, &at, 16);
    wait.pc = strtoull(at, &at, 16);
    return wait;
}

/* One that is deep in the kernel may not stop at all. It is let go when the tracer ends. */
static void take_registers(SeenThread *thread, Traced *traced, unsigned start)
{
    enum { PATIENCE_MS = 500 };
    struct iovec set = {&thread->registers, sizeof thread->registers};
    int status = 0;

    while (waitpid(thread->kernel_id, &status, __WALL | WNOHANG) == 0 &&
           platform_milliseconds() - start < PATIENCE_MS)
        usleep(20);
    if (!WIFSTOPPED(status) || ptrace(PTRACE_GETREGSET, thread->kernel_id, NT_PRSTATUS, &set) != 0)
        return;
    thread->sp = registers_sp(&thread->registers) - RED_ZONE_BYTES;
    if (status >> 16 != PTRACE_EVENT_STOP)
        traced->signal = WSTOPSIG(status);
    else if (registers_resume_wait(&thread->registers, &traced->wait))
        ptrace(PTRACE_SETREGSET, thread->kernel_id, NT_PRSTATUS, &set);
}

static void stop_threads_from(unsigned first)
{
    unsigned start = platform_milliseconds();

    for (unsigned i = first; i < seen_threads.count; i++) {
        int id = room->seen[i].kernel_id;

        room->traced[i] = (Traced){ptrace(PTRACE_SEIZE, id, 0, 0) == 0, .wait = wait_of(id)};
        ptrace(PTRACE_INTERRUPT, id, 0, 0);
    }
    for (unsigned i = first; i < seen_threads.count; i++) {
        if (room->traced[i].is_seized)
            take_registers(&room->seen[i], &room->traced[i], start);
    }
}

static int run_copy(void *unused)
{
    (void)unused;
    own_memory_unlock();
    prctl(PR_SET_NAME, "leakwalk");
    return room->job.work(room->job.data);
}

static void make_copy(int flags)
{
    room->copy = clone(run_copy, room->copy_stack + COPY_STACK_BYTES, flags, NULL);
    room->error = errno;
}

static int run_tracer(void *unused)
{
    unsigned done = 1;

    (void)unused;
    do {
        stop_threads_from(done);
        done = seen_threads.count;
    } while (list_threads());
    make_copy(CLONE_PARENT);
    for (unsigned i = 1; i < seen_threads.count; i++)
        ptrace(PTRACE_DETACH, room->seen[i].kernel_id, 0, (long)room->traced[i].signal);
    return 0;
}

/* Yama lets a child trace its parent only by invitation. */
static void copy_by_tracer(void)
{
    prctl(PR_SET_PTRACER, room->process);
    int tracer =
        clone(run_tracer, room->tracer_stack + TRACER_STACK_BYTES, CLONE_VM | CLONE_VFORK, NULL);
    if (tracer > 0)
        copy_finish(tracer, true);
    else if (!thread_stacks.tree.top && !thread_starts.count)
        seen_threads.count = 1; /* The others are an emulator's. */
    prctl(PR_SET_PTRACER, 0);
}

int copy_start(CopyJob job)
{
    sigset_t all;
    sigset_t before;

    SPILL_REGISTERS();
    if (!room && !(room = own_map(sizeof *room))) {
        errno = ENOMEM;
        return -1;
    }
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    room->job = job;
    room->process = getpid();
    room->copy = 0;
    room->seen[0] = (SeenThread){(int)syscall(SYS_gettid), .sp = job.sp ?: stack_pointer_below()};
    seen_threads = (SeenThreads){room->seen, 1};
    own_memory_lock();
    if (job.needs_registers && list_threads())
        copy_by_tracer();
    if (!room->copy)
        make_copy(0);
    if (room->copy < 0 && room->error == EINVAL) /* qemu-user has no other kind of child. */
        make_copy(SIGCHLD);
    own_memory_unlock();
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    errno = room->error;
    return room->copy;
}

int copy_finish(int copy, bool waits)
{
    int status;
    int result;

    while ((result = waitpid(copy, &status, __WALL | (waits ? 0 : WNOHANG))) < 0 && errno == EINTR)
        ;
    return !result                           ? COPY_RUNNING
           : result > 0 && WIFEXITED(status) ? WEXITSTATUS(status)
                                             : COPY_FAILED;
}
