/* A thread can free memory to its very last instruction, so its record is not given up when it
 * ends. A new thread takes over that of one which the kernel no longer knows. */
#include "native/library/counting/threads.h"

#include "native/library/base/lock.h"
#include "native/library/base/own_memory.h"
#include "native/library/counting/objects.h"
#include "native/library/sharing/journal.h"
#include "native/shared/system_calls.h"

__thread ThreadState this_thread;
unsigned threads_generation;
Thread *only_thread;

static Thread *all_threads, *latest_tried;
static unsigned session, forgettings;
static bool may_be_alone;

/* A few are tried each time, in turn, so that starting a thread stays O(1). */
static Thread *ended_thread(void)
{
    enum { TRIES = 8 };

    for (unsigned i = 0; all_threads && i < TRIES; i++) {
        latest_tried = latest_tried && latest_tried->next ? latest_tried->next : all_threads;
        if (!latest_tried->kernel_id ||
            SYSTEM_CALL(tgkill, getpid(), latest_tried->kernel_id, 0) != 0)
            return latest_tried;
    }
    return NULL;
}

static Thread *new_thread(void)
{
    Thread *thread = own_map(sizeof *thread);

    if (thread) {
        thread->next = all_threads;
        __atomic_store_n(&all_threads, thread, __ATOMIC_RELEASE);
    }
    return thread;
}

static bool join_session(Thread *thread)
{
    ULong offset;

    if (thread->session != session) {
        if (!(thread->counts = session_take(sizeof *thread->counts, &offset)))
            return false;
        thread->session = session;
        JOURNAL(JOURNAL_THREAD_COUNTS, offset);
    }
    only_thread = may_be_alone || only_thread == thread ? thread : NULL;
    may_be_alone = false;
    return true;
}

/* A vfork's child has the thread's variables, and must not give it its own number. */
Thread *thread_refresh(void)
{
    Thread *thread = this_thread.thread;
    bool is_new = !thread || thread->session != session;

    if (is_new && !session_is_for_this_process())
        return NULL;
    recorder_lock();
    thread = thread ?: ended_thread() ?: new_thread();
    if (thread && join_session(thread)) {
        if (is_new) {
            thread->kernel_id = (int)SYSTEM_CALL(gettid);
            thread->counts->status = (ThreadStatus){.kernel_id = thread->kernel_id};
        }
        thread->generation = __atomic_load_n(&threads_generation, __ATOMIC_ACQUIRE);
        if (thread->forgettings != forgettings)
            stack_forget(&thread->stack);
        thread->forgettings = forgettings;
        this_thread.thread = thread;
    } else {
        session_note_trouble(TROUBLE_NO_MEMORY);
        thread = NULL;
    }
    recorder_unlock();
    return thread;
}

ThreadStatus *thread_status(void)
{
    Thread *thread = this_thread.thread;

    return thread && thread->session == session ? &thread->counts->status : NULL;
}

void threads_start_session(bool is_fork, bool is_only_thread)
{
    if (is_fork) {
        recorder_lock_forget();
        /* The others may have been anywhere in theirs, so those are dropped. */
        if ((all_threads = this_thread.thread))
            all_threads->next = NULL;
        latest_tried = NULL;
    }
    session++;
    only_thread = NULL;
    may_be_alone = is_only_thread;
    __atomic_add_fetch(&threads_generation, 1, __ATOMIC_RELEASE);
}

void threads_note_second(void)
{
    may_be_alone = false;
    __atomic_store_n(&only_thread, NULL, __ATOMIC_RELEASE);
}

void threads_forget_stacks(void)
{
    forgettings++;
    __atomic_add_fetch(&threads_generation, 1, __ATOMIC_RELEASE);
}

void threads_note_unloading(void)
{
    unsigned before = objects_unloadings;

    objects_find_unloaded();
    if (objects_unloadings == before)
        return;
    unwind_forget_code();
    threads_forget_stacks();
}
