/* The wrappers that find each thread's stack, and count the threads that are never joined. */
#include "native/hooks/entry.h"
#include "native/roots/stacks.h"
#include "record/resources/unjoined.h"

static pthread_key_t ending_key;

static void note_end(void *unused)
{
    (void)unused;
    if (enter_locked(NULL)) {
        unjoined_note_end(pthread_self());
        tallies_fold(&this_thread.thread->tallies);
        leave_locked();
    }
}

static void make_key(void)
{
    pthread_key_create(&ending_key, note_end);
}

static void discard(ThreadStart *start)
{
    hash_remove(&thread_starts, start);
    platform_release(start);
}

/* Either the thread or its creator can come first, and may go on to join or detach it. */
static void see_to(ThreadStart *start, pthread_t thread)
{
    if (start->is_half_done) {
        discard(start);
        return;
    }
    if (!start->is_detached)
        unjoined_note_start(thread, start->creator);
    start->is_half_done = true;
}

static __attribute__((noinline)) void note_start(ThreadStart *start, Addr frames_end)
{
    pthread_attr_t attributes;
    void *low = NULL;
    size_t size = 0;

    enter();
    if (!start->has_given_stack && pthread_getattr_np(pthread_self(), &attributes) == 0) {
        pthread_attr_getstack(&attributes, &low, &size);
        pthread_attr_destroy(&attributes);
    }
    pthread_setspecific(ending_key, start);
    leave();
    if (!enter_locked(NULL))
        return;
    if (size) {
        range_remove(&thread_stacks, (Addr)low, (Addr)low + size - 1, NULL, NULL);
        range_add(&thread_stacks, (Addr)low, (Addr)low + size - 1,
                  &(ThreadStack){
                      .frames_end = frames_end, this_thread.thread->kernel_id, start->node.key});
    }
    start->argument = NULL;
    see_to(start, pthread_self());
    leave_locked();
}

static void *run_thread(void *data)
{
    ThreadStart *start = data;
    void *(*routine)(void *) = start->routine;
    void *argument = start->argument;

    note_start(start, (Addr)__builtin_dwarf_cfa());
    return routine(argument);
}

/* glibc keeps a given stack as its top, which is NULL if there is none. */
static void read_attributes(const pthread_attr_t *attributes, ThreadStart *start)
{
    int state = PTHREAD_CREATE_JOINABLE;
    void *low = NULL;
    size_t size = 0;

    if (attributes) {
        pthread_attr_getdetachstate(attributes, &state);
        pthread_attr_getstack(attributes, &low, &size);
    }
    start->is_detached = state == PTHREAD_CREATE_DETACHED;
    start->has_given_stack = (Addr)low + size != 0;
}

EXPORTED int pthread_create(pthread_t *thread, const pthread_attr_t *attributes,
                            void *(*routine)(void *), void *argument)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    static unsigned serial = 1;
    ContextId creator;

    next_ensure();
    if (!enter_locked(&creator))
        return next.pthread_create(thread, attributes, routine, argument);
    pthread_once(&once, make_key);
    serial++;

    ThreadStart *start = HASH_NODE(ThreadStart, thread_starts, serial);
    *start = (ThreadStart){start->node, routine, argument, .creator = creator};
    read_attributes(attributes, start);
    leave_locked();

    int error = next.pthread_create(thread, attributes, run_thread, start);
    if (enter_locked(NULL)) {
        /* If it has started, it may have freed what `thread` points into. */
        if (error || start->is_half_done)
            discard(start);
        else
            see_to(start, *thread);
        leave_locked();
    }
    return error;
}

/* It comes first, since afterwards a new thread can have the handle. */
static void claim(pthread_t thread)
{
    if (enter_locked(NULL)) {
        unjoined_note_claim(thread);
        leave_locked();
    }
}

EXPORTED int pthread_join(pthread_t thread, void **result)
{
    claim(thread);
    return NEXT(pthread_join)(thread, result);
}

EXPORTED int pthread_tryjoin_np(pthread_t thread, void **result)
{
    claim(thread);
    return NEXT(pthread_tryjoin_np)(thread, result);
}

EXPORTED int pthread_timedjoin_np(pthread_t thread, void **result, const struct timespec *limit)
{
    claim(thread);
    return NEXT(pthread_timedjoin_np)(thread, result, limit);
}

EXPORTED int pthread_detach(pthread_t thread)
{
    claim(thread);
    return NEXT(pthread_detach)(thread);
}
