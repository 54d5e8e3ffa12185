/* A thread can free memory to its very last instruction, so its record is not given up when it
 * ends. A new thread takes over that of one which the kernel no longer knows. */
#include "native/counting/threads.h"

#include "native/host/host.h"
#include "native/host/own_memory.h"

#include <errno.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

enum { PATIENCE_SECONDS = 10 };

__thread ThreadState this_thread;
bool threads_are_halting;

static pthread_mutex_t list_lock = PTHREAD_MUTEX_INITIALIZER;
static Thread *all_threads;

void thread_wait_for_halt(void)
{
    pthread_mutex_lock(&list_lock);
    pthread_mutex_unlock(&list_lock);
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

static Thread *new_thread(void)
{
    Thread *thread = own_map(sizeof *thread);

    if (!thread)
        return NULL;
    pthread_mutex_init(&thread->lock, NULL);
    thread->is_alone = !all_threads;
    thread->next = all_threads;
    if (all_threads && !all_threads->next) {
        pthread_mutex_lock(&all_threads->lock);
        all_threads->is_alone = false;
        pthread_mutex_unlock(&all_threads->lock);
    }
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
    else
        host_note_shortage();
    pthread_mutex_unlock(&list_lock);
    this_thread.has_lock = false;
    errno = error;
    return thread;
}

static void release_up_to(const Thread *end)
{
    for (Thread *thread = all_threads; thread != end; thread = thread->next)
        pthread_mutex_unlock(&thread->lock);
    __atomic_store_n(&threads_are_halting, false, __ATOMIC_RELAXED);
    pthread_mutex_unlock(&list_lock);
    this_thread.has_lock = false;
}

bool threads_halt(void)
{
    struct timespec limit;

    this_thread.has_lock = true;
    pthread_mutex_lock(&list_lock);
    __atomic_store_n(&threads_are_halting, true, __ATOMIC_RELAXED);
    clock_gettime(CLOCK_REALTIME, &limit);
    limit.tv_sec += PATIENCE_SECONDS;
    for (Thread *thread = all_threads; thread; thread = thread->next) {
        if (pthread_mutex_timedlock(&thread->lock, &limit) != 0) {
            release_up_to(thread);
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
    release_up_to(NULL);
}

void threads_forget_stacks(void)
{
    for (Thread *thread = all_threads; thread; thread = thread->next)
        stack_forget(&thread->stack);
}

void threads_keep_only_self(void)
{
    for (Thread *thread = all_threads; thread; thread = thread->next)
        thread->kernel_id = thread == this_thread.thread ? (int)syscall(SYS_gettid) : 0;
}
