/* A thread can free memory to its very last instruction, so its record is not given up when it
 * ends. A new thread takes over that of one which the kernel no longer knows. */
#include "native/counting/threads.h"

#include "native/host/host.h"
#include "native/host/own_memory.h"

#include <errno.h>
#include <linux/futex.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

__thread ThreadState this_thread;
bool threads_are_halting;

static pthread_mutex_t list_lock = PTHREAD_MUTEX_INITIALIZER;
static Thread *all_threads;
static bool has_left_one_out;

void thread_wait_for_halt(Thread *thread)
{
    __atomic_store_n(&thread->is_locked, false, __ATOMIC_RELEASE);
    pthread_mutex_lock(&list_lock);
    __atomic_store_n(&thread->is_locked, true, __ATOMIC_RELAXED);
    pthread_mutex_unlock(&list_lock);
}

/* Nobody wakes it, so that to unlock is one store. Unlike nanosleep, a futex cannot cancel it. */
static bool wait_until_unlocked(Thread *thread)
{
    enum { PATIENCE_MS = 10000, NAP_NS = 20000 };
    int error = errno;
    unsigned start = platform_milliseconds();
    bool is_locked;

    while ((is_locked = __atomic_load_n(&thread->is_locked, __ATOMIC_SEQ_CST)) &&
           platform_milliseconds() - start < PATIENCE_MS)
        syscall(SYS_futex, &thread->is_locked, FUTEX_WAIT_PRIVATE, true,
                &(struct timespec){0, NAP_NS});
    errno = error;
    return !is_locked;
}

/* The caller holds the list's lock. */
static void set_halting(bool is_halting)
{
    __atomic_store_n(&threads_are_halting, is_halting, __ATOMIC_SEQ_CST);
}

/* A few are tried each time, in turn, so that starting a thread stays O(1). */
static Thread *ended_thread(void)
{
    enum { TRIES = 8 };
    static Thread *latest;

    for (unsigned i = 0; all_threads && i < TRIES; i++) {
        latest = latest && latest->next ? latest->next : all_threads;
        if (!latest->kernel_id || syscall(SYS_tgkill, getpid(), latest->kernel_id, 0) != 0)
            return latest;
    }
    return NULL;
}

/* The first thread changes the ledger without the recorder's lock, until it is told of a second. */
static bool end_solitude(Thread *first)
{
    set_halting(true);
    if (wait_until_unlocked(first))
        first->is_alone = false;
    set_halting(false);
    return !first->is_alone;
}

static Thread *new_thread(void)
{
    if (has_left_one_out || (all_threads && all_threads->is_alone && !end_solitude(all_threads))) {
        has_left_one_out = true;
        return NULL;
    }

    Thread *thread = own_map(sizeof *thread);
    if (!thread) {
        host_note_shortage();
        return NULL;
    }
    thread->is_alone = !all_threads;
    thread->next = all_threads;
    return all_threads = thread;
}

Thread *thread_add(void)
{
    int error = errno;

    this_thread.has_lock = true;
    pthread_mutex_lock(&list_lock);
    Thread *thread = this_thread.thread = ended_thread() ?: new_thread();
    if (thread)
        thread->kernel_id = (int)syscall(SYS_gettid);
    pthread_mutex_unlock(&list_lock);
    this_thread.has_lock = false;
    errno = error;
    return thread;
}

static void end_halt(void)
{
    set_halting(false);
    pthread_mutex_unlock(&list_lock);
    this_thread.has_lock = false;
}

bool threads_halt(void)
{
    this_thread.has_lock = true;
    pthread_mutex_lock(&list_lock);
    set_halting(true);
    for (Thread *thread = all_threads; thread; thread = thread->next) {
        if (!wait_until_unlocked(thread)) {
            end_halt();
            return false;
        }
    }
    pthread_mutex_lock(&recorder_lock);
    for (Thread *thread = all_threads; thread; thread = thread->next)
        tallies_fold(&thread->tallies);
    return true;
}

void threads_resume(void)
{
    pthread_mutex_unlock(&recorder_lock);
    end_halt();
}

bool threads_are_all_counted(void)
{
    return !has_left_one_out;
}

void threads_forget_stacks(void)
{
    for (Thread *thread = all_threads; thread; thread = thread->next)
        stack_forget(&thread->stack);
}

void threads_keep_only_self(void)
{
    for (Thread *thread = all_threads; thread; thread = thread->next) {
        thread->kernel_id = thread == this_thread.thread ? (int)syscall(SYS_gettid) : 0;
        thread->is_locked = false; /* It may have been about to see the halt. */
    }
}
