#include "native/inspect/stopping.h"

#include <errno.h>
#include <pthread.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <unistd.h>

#include "core/base/text.h"
#include "core/options/options.h"
#include "native/attach/refusals.h"
#include "native/observer/process/proc.h"
#include "native/observer/process/tracing.h"
#include "native/observer/walking/memory.h"

enum { FEWEST_ROUNDS = 3, PATIENCE_MS = 100, LONGEST_WAIT_FOR_WAKER_MS = 1000 };

typedef enum { IS_LOOSE, IS_ASLEEP, IS_STOPPING, IS_STOPPED, IS_GONE } Rest;

typedef struct {
    HashNode node;    /* Keyed by its number. */
    bool is_restless; /* It has been seen to wake. */
    bool transfers;   /* It has been seen in a call that a stop would cut short. */

    /* In the present pause. */
    Rest rest;
    Traced traced;
    ULong switches;
} Thread;

static HashTable threads;

static struct {
    unsigned leaving_ms; /* How long a thread gets to leave its code. */
    Array *suspects;     /* Of Addr: where threads ran when the heap did not check out. Or NULL. */
} allocator = {.leaving_ms = 10};

#define EACH_THREAD(thread)                                                                        \
    for (Thread **at_ = (Thread **)threads.nodes, *thread;                                         \
         at_ < (Thread **)threads.nodes + threads.count && (thread = *at_); at_++)

static const char *command_line(void)
{
    char text[4096];
    int file = proc_file("cmdline");
    ssize_t length = read(file, text, sizeof text - 1);

    close(file);
    text[MAX(length, 0)] = '\0';
    for (ssize_t i = 0; i < length; i++)
        text[i] = (char)(text[i] ?: ' ');
    return text_intern(text_trim(text));
}

Subject stopping_open(int pid)
{
    const char *target = open_or_refuse(pid);

    return (Subject){target, word_bytes_of(target), pid, command_line(),
                     .threads = NEW_ARRAY(SubjectThread)};
}

/* Gives whether any is new. */
static bool list_threads(void)
{
    Array *ids = proc_threads();
    unsigned known = threads.count;

    for (size_t i = 0; i < array_size(ids); i++) {
        int id = *ARRAY_AT(int, ids, i);

        HASH_NODE(Thread, threads, id)->traced.id = id;
    }
    array_delete(ids);
    return threads.count > known;
}

static bool has_switched(const Thread *thread)
{
    return proc_thread_switches(thread->traced.id) != thread->switches;
}

static void look_at_wait(Thread *thread, unsigned word_bytes)
{
    thread->traced.wait = tracing_wait_of(thread->traced.id);
    thread->transfers |= tracing_would_cut_short(&thread->traced.wait, word_bytes) &&
                         proc_thread_state(thread->traced.id) == 'S';
}

void stopping_watch(const Subject *subject, unsigned milliseconds)
{
    unsigned start = platform_milliseconds();

    list_threads();
    EACH_THREAD(thread)
    thread->switches = proc_thread_switches(thread->traced.id);
    do {
        usleep(1000);
        EACH_THREAD(thread)
        look_at_wait(thread, subject->word_bytes);
    } while (platform_milliseconds() - start < milliseconds);
    EACH_THREAD(thread)
    thread->is_restless |= has_switched(thread);
}

/* Its timeout will start again, which matters least when it has only just begun. */
static void wait_for_a_waker(unsigned word_bytes)
{
    unsigned start = platform_milliseconds();

    EACH_THREAD(thread)
    {
        thread->switches = proc_thread_switches(thread->traced.id);
        look_at_wait(thread, word_bytes);
        if (!thread->is_restless || !tracing_would_disturb(&thread->traced.wait, word_bytes) ||
            tracing_would_cut_short(&thread->traced.wait, word_bytes))
            continue;
        while (!has_switched(thread) && platform_milliseconds() - start < LONGEST_WAIT_FOR_WAKER_MS)
            usleep(200);
        return;
    }
}

void stopping_avoid_latest_places(void)
{
    enum { MOST_LEAVING_MS = 160 };

    allocator.leaving_ms = MIN(2 * allocator.leaving_ms, MOST_LEAVING_MS);
    allocator.suspects = allocator.suspects ?: NEW_ARRAY(Addr);
    EACH_THREAD(thread)
    {
        if (thread->rest == IS_STOPPED && thread->traced.wait.number < 0)
            array_add(allocator.suspects, &(Addr){registers_pc(&thread->traced.registers)});
    }
}

/* An allocator that is linked into the program has no name, but its functions lie together. */
static bool may_be_in_allocator(Addr pc)
{
    enum { NEARBY_BYTES = 8192 };
    const Region *code = region_at(surveyed_regions, pc);

    for (size_t i = 0; i < array_size(allocator.suspects); i++) {
        if (pc - *ARRAY_AT(Addr, allocator.suspects, i) + NEARBY_BYTES < 2 * NEARBY_BYTES)
            return true;
    }
    return code && is_allocators_file(code->path);
}

/* One that may be half way through malloc is let go, to be stopped a little later. */
static void take_stop(Thread *thread, bool may_wait)
{
    Traced *traced = &thread->traced;

    if (may_wait && traced->wait.number < 0 &&
        may_be_in_allocator(registers_pc(&traced->registers))) {
        tracing_let_go(traced);
        traced->is_stopped = false;
        thread->rest = IS_LOOSE;
    } else {
        thread->rest = IS_STOPPED;
    }
}

static void approach(Thread *thread, unsigned word_bytes)
{
    Traced *traced = &thread->traced;
    const Wait *wait = &traced->wait;

    thread->switches = proc_thread_switches(traced->id);
    look_at_wait(thread, word_bytes);
    /* The number of one that has ended may be another process's by now. */
    if (strchr("ZX", proc_thread_state(traced->id)) || (wait->number < 0 && thread->transfers))
        return;
    if (thread->is_restless ? tracing_would_cut_short(wait, word_bytes)
                            : tracing_would_disturb(wait, word_bytes))
        thread->rest = IS_ASLEEP;
    else if (tracing_interrupt(traced))
        thread->rest = IS_STOPPING;
    else if (errno != ESRCH && !strchr("ZX", proc_thread_state(traced->id)))
        refuse_tracing(traced->id, errno);
}

static void bring_to_rest(unsigned word_bytes)
{
    unsigned start = platform_milliseconds();
    unsigned patience = allocator.leaving_ms + PATIENCE_MS;

    /* With thousands of threads, one round can take all the patience. */
    for (unsigned rounds = 0, goes_on = true;
         goes_on && (rounds < FEWEST_ROUNDS || platform_milliseconds() - start < patience);
         rounds++) {
        goes_on = false;
        EACH_THREAD(thread)
        {
            if (thread->rest == IS_LOOSE)
                approach(thread, word_bytes);
            else if (thread->rest == IS_STOPPING && tracing_has_stopped(&thread->traced, false))
                take_stop(thread, platform_milliseconds() - start < allocator.leaving_ms);
            if (thread->rest != IS_LOOSE && thread->rest != IS_STOPPING)
                continue;
            if (strchr("ZX", proc_thread_state(thread->traced.id)))
                thread->rest = IS_GONE;
            goes_on = true;
        }
        if (goes_on)
            usleep(50);
        else
            goes_on = list_threads();
    }
}

/* One that is still on its way to a stop will run no code of the program's before that. */
bool stopping_has_held(void)
{
    bool has_held = true;

    EACH_THREAD(thread)
    {
        bool has_run = thread->rest == IS_LOOSE ||
                       (thread->rest == IS_ASLEEP &&
                        (tracing_wait_of(thread->traced.id).number < 0 || has_switched(thread)));

        thread->is_restless |= has_run;
        has_held &= !has_run;
    }
    return has_held;
}

/* Of a sleeper's registers, only the arguments of its call are known. */
static void describe_threads(Subject *subject)
{
    array_truncate(subject->threads, 0);
    subject->was_busy = false;
    EACH_THREAD(thread)
    {
        const Traced *traced = &thread->traced;
        SubjectThread seen = {traced->id, .has_registers = thread->rest == IS_STOPPED};

        _Static_assert(sizeof traced->registers <= sizeof seen.registers, "they must fit");
        if (seen.has_registers) {
            seen.sp = registers_sp(&traced->registers);
            seen.pc = registers_pc(&traced->registers);
            memcpy(seen.registers, &traced->registers, sizeof traced->registers);
        } else if (traced->wait.number >= 0) {
            seen.sp = traced->wait.sp;
            memcpy(seen.registers, traced->wait.arguments, sizeof traced->wait.arguments);
        }
        if (thread->rest != IS_GONE) {
            array_add(subject->threads, &seen);
            subject->was_busy |= traced->wait.number < 0;
        }
    }
}

typedef struct {
    Subject *subject;
    void (*work)(void *data);
    void *data;
} Job;

static void *run_tracer(void *data)
{
    const Job *job = data;

    list_threads();
    EACH_THREAD(thread)
    *thread = (Thread){thread->node, thread->is_restless, thread->transfers,
                       .traced.id = thread->traced.id};
    memory_survey();
    if (!options.pauses_long) /* The process waits for this thread. Only root may. */
        setpriority(PRIO_PROCESS, 0, PRIO_MIN);
    wait_for_a_waker(job->subject->word_bytes);
    bring_to_rest(job->subject->word_bytes);
    memory_survey();
    describe_threads(job->subject);
    proc_read_directly(true);
    job->work(job->data);
    proc_read_directly(false);
    job->subject->has_moved = !stopping_has_held();
    EACH_THREAD(thread)
    {
        if (thread->rest >= IS_STOPPING && tracing_has_stopped(&thread->traced, false))
            tracing_let_go(&thread->traced);
    }
    return NULL;
}

/* When the thread that traces ends, the kernel lets go of any that never came to its stop. Ctrl-Z
 * would leave the process stopped with us. */
void stopping_run(Subject *subject, void (*work)(void *data), void *data)
{
    Job job = {subject, work, data};
    pthread_t tracer;
    sigset_t suspending;
    sigset_t before;

    sigemptyset(&suspending);
    sigaddset(&suspending, SIGTSTP);
    sigaddset(&suspending, SIGTTOU);
    sigprocmask(SIG_BLOCK, &suspending, &before);
    if (pthread_create(&tracer, NULL, run_tracer, &job) != 0)
        refuse("leakwalk cannot start a thread");
    pthread_join(tracer, NULL);
    sigprocmask(SIG_SETMASK, &before, NULL);
}
