#include "native/library/hooks/threading.h"

#include <pthread.h>

#include "native/library/base/own_memory.h"
#include "native/library/hooks/entry.h"
#include "native/library/hooks/waits.h"
#include "native/shared/system_calls.h"

/* What a thread is to run, from its creation until both it and its creator have seen to it. */
typedef struct ThreadStart {
    void *(*routine)(void *argument);
    void *argument;
    struct ThreadStart *next_free;
    StackNode creator;
    unsigned serial;
    bool is_detached, has_given_stack, is_half_done;
} ThreadStart;

/* The calling thread's. All are 0 for the first. */
static __thread struct {
    Addr start, frames_end, end;
    unsigned serial;
} own_stack;

static ThreadStart *free_starts;
static pthread_key_t ending_key;
static unsigned threads_started;

bool threading_has_been_used(void)
{
    extern char is_single_threaded __asm__("__libc_single_threaded")
        __attribute__((weak, visibility("default")));

    return threads_started || (&is_single_threaded && !is_single_threaded);
}

/* The control block is above the thread's variables on x86, and below them on ARM, where the thread
 * pointer follows it. */
void threading_describe_self(void)
{
#if defined __x86_64__ || defined __i386__
    Addr control_end = own_stack.end;
#else
    Addr control_end = (Addr)__builtin_thread_pointer() + 2 * sizeof(Addr);
#endif

    extern void *first_stack_end __asm__("__libc_stack_end") __attribute__((visibility("default")));
    long id = SYSTEM_CALL(gettid);

    if (own_stack.serial)
        JOURNAL(JOURNAL_STACK, id, own_stack.serial, own_stack.start, own_stack.frames_end,
                own_stack.end, pthread_self(), control_end, (Addr)&own_stack);
    else if (id == getpid())
        JOURNAL(JOURNAL_STACK, id, 1, 0, 0, (Addr)first_stack_end, 0, 0, (Addr)&own_stack);
}

void threading_forked(void)
{
    free_starts = NULL;
}

static void note_end(void *unused)
{
    (void)unused;
    if (enter_locked(NULL)) {
        JOURNAL_EVENT(JOURNAL_ENDED, pthread_self());
        shared_ledger_fold(&this_thread.thread->counts->tallies);
        leave_locked();
    }
}

/* Their pages are not listed as ours, so that an argument is a root until its thread has it. */
static ThreadStart *take_start(void)
{
    enum { PAGE = 4096 };
    ThreadStart *start = free_starts;

    if (!start && (start = pages_map(PAGE, MAP_PRIVATE | MAP_ANONYMOUS, -1))) {
        for (size_t i = 1; i < PAGE / sizeof *start; i++)
            start[i - 1].next_free = &start[i];
    }
    free_starts = start ? start->next_free : NULL;
    return start;
}

static void discard(ThreadStart *start)
{
    *start = (ThreadStart){.next_free = free_starts};
    free_starts = start;
}

/* Either the thread or its creator can come first, and may go on to join or detach it. */
static void see_to(ThreadStart *start, pthread_t thread)
{
    if (start->is_half_done) {
        discard(start);
        return;
    }
    if (!start->is_detached)
        JOURNAL_EVENT(JOURNAL_JOINABLE, thread, start->creator);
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
    this_thread.is_inside = false;
    own_stack =
        (typeof(own_stack)){(Addr)low, size ? frames_end : 0, (Addr)low + size, start->serial};
    if (enter_locked(NULL)) {
        threading_describe_self();
        start->argument = NULL;
        see_to(start, pthread_self());
        leave_locked();
    }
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

/* NULL if the thread is not to be followed. */
static ThreadStart *before_creation(const pthread_attr_t *attributes, long routine, long argument)
{
    static bool has_key;
    StackNode creator;
    bool is_recorded = enter_locked(&creator);
    unsigned serial = __atomic_add_fetch(&threads_started, 1, __ATOMIC_RELAXED) + 1;

    threads_note_second();
    if (!is_recorded)
        return NULL;
    has_key = has_key || pthread_key_create(&ending_key, note_end) == 0;

    ThreadStart *start = has_key ? take_start() : NULL;

    if (start) {
        *start = (ThreadStart){(void *(*)(void *))routine, (void *)argument, .creator = creator,
                               .serial = serial};
        read_attributes(attributes, start);
    }
    leave_locked();
    return start;
}

/* If it has started, it may have freed what `thread` points into. */
static long after_creation(long error, ThreadStart *start, long thread)
{
    if (enter_locked(NULL)) {
        if ((int)error || start->is_half_done)
            discard(start);
        else
            see_to(start, *(const pthread_t *)thread);
        leave_locked();
    }
    return error;
}

static long create(WordFunction original, long thread, long attributes, long routine, long argument)
{
    ThreadStart *start = before_creation((const pthread_attr_t *)attributes, routine, argument);

    return start ? after_creation(original(thread, attributes, (long)run_thread, (long)start, 0, 0),
                                  start, thread)
                 : original(thread, attributes, routine, argument, 0, 0);
}

/* C11's routine gives an int, which run_thread passes on in the same register. */
static long create_in_c11(WordFunction original, long thread, long routine, long argument)
{
    ThreadStart *start = before_creation(NULL, routine, argument);

    return start ? after_creation(original(thread, (long)run_thread, (long)start, 0, 0, 0), start,
                                  thread)
                 : original(thread, routine, argument, 0, 0, 0);
}

/* It comes first, since afterwards a new thread can have the handle. */
static void claim(long thread)
{
    if (enter_locked(NULL)) {
        JOURNAL_EVENT(JOURNAL_CLAIMED, (Addr)thread);
        leave_locked();
    }
}

#define CLAIMS(name) WRAP(name, (claim(a), call_that_waits(original, PASS_WORDS)))

// clang-format off
WRAP(pthread_create, ((void)e, (void)f, create(original, a, b, c, d)))
WRAP(thrd_create, ((void)d, (void)e, (void)f, create_in_c11(original, a, b, c)))
CLAIMS(pthread_join) CLAIMS(pthread_tryjoin_np) CLAIMS(pthread_timedjoin_np)
CLAIMS(pthread_clockjoin_np) CLAIMS(pthread_detach) CLAIMS(thrd_join) CLAIMS(thrd_detach)
#if __SIZEOF_LONG__ == 4
CLAIMS(__pthread_timedjoin_np64) CLAIMS(__pthread_clockjoin_np64)
#endif
    // clang-format on
