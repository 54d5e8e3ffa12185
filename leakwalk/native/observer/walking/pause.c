/* A thread of our own does the tracing. When it ends, the kernel lets go of every thread, even one
 * that was too deep in the kernel to stop in time. */
#include "native/observer/walking/pause.h"

#include <errno.h>
#include <pthread.h>
#include <semaphore.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

#include "core/base/hash_table.h"
#include "native/observer/process/proc.h"
#include "native/observer/reading/amounts.h"
#include "native/observer/reading/counters_file.h"
#include "native/shared/target.h"

typedef struct {
    HashNode node; /* Keyed by the thread's number. */
    int inner_id;
    ULong switches_at_attach; /* Plus one, or 0. */
} KnownThread;

static HashTable known_threads;

static struct {
    bool is_on, is_brief, has_tracer, has_expired;
    pthread_t tracer;
    sem_t at_rest, may_end;
    Pause result;
} present;

static KnownThread *known_thread(int id)
{
    KnownThread *known = HASH_NODE(KnownThread, known_threads, id);

    known->inner_id = known->inner_id ?: proc_inner_id(id);
    return known;
}

void pause_note_sleepers(void)
{
    Array *ids = proc_threads();

    for (size_t i = 0; i < array_size(ids); i++) {
        int id = *ARRAY_AT(int, ids, i);

        if (proc_thread_state(id) == 'S')
            known_thread(id)->switches_at_attach = proc_thread_switches(id) + 1;
    }
    array_delete(ids);
}

static int by_id(const void *first, const void *second)
{
    return THREE_WAY(((const ThreadStatus *)first)->kernel_id,
                     ((const ThreadStatus *)second)->kernel_id);
}

static Array *sorted_statuses(void)
{
    Array *statuses = amounts_thread_statuses();

    array_sort(statuses, by_id);
    return statuses;
}

/* NULL for a thread that has not entered the library. */
static const ThreadStatus *status_of(const Array *statuses, int inner_id)
{
    return array_size(statuses)
               ? bsearch(&(ThreadStatus){.kernel_id = inner_id}, statuses->elements,
                         statuses->count, sizeof(ThreadStatus), by_id)
               : NULL;
}

/* An emulator has threads of its own, which never enter the library. */
static bool is_programs(int id, const Array *statuses)
{
    if (proc.base && !status_of(statuses, known_thread(id)->inner_id))
        return false;
    return id != proc.pid || proc_thread_state(id) != 'Z';
}

/* Gives whether there were any. */
static bool add_new_threads(HashTable *seen, const Array *statuses)
{
    Array *ids = proc_threads();
    size_t before = array_size(present.result.threads);

    for (size_t i = 0; i < array_size(ids); i++) {
        int id = *ARRAY_AT(int, ids, i);
        bool is_new;

        if (!hash_find(seen, id) && is_programs(id, statuses)) {
            hash_number(seen, id, &is_new);
            array_add(present.result.threads,
                      &(SeenThread){.traced.id = id, .inner_id = known_thread(id)->inner_id});
        }
    }
    array_delete(ids);
    return array_size(present.result.threads) > before;
}

static double seconds_now(void)
{
    struct timespec now;

    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

/* Once the pause has run out, the thread may have entered a call that a stop would cut short. */
static bool interrupt_while_paused(Traced *thread)
{
    counters_want(WANTS_HOLD);

    bool is_done = (counters_file.header->wants & (WANTS_BRIEF_PAUSE | WANTS_LAST_PAUSE)) &&
                   tracing_interrupt(thread);

    counters_stop_wanting(WANTS_HOLD);
    return is_done;
}

/* A thread that runs is first given time to rest by itself. It cannot meanwhile enter a call that
 * the library wraps, and the others come to no harm from a stop just as they begin. */
static void look_at(SeenThread *thread, const ThreadStatus *status, bool stops_runners)
{
    Traced *traced = &thread->traced;
    const KnownThread *known = known_thread(traced->id);

    if (thread->is_seized) {
        if (tracing_has_stopped(traced, false)) {
            thread->rest = THREAD_STOPPED;
            thread->sp = registers_sp(&traced->registers) - RED_ZONE_BYTES;
        }
        return;
    }
    if (status && status->waiting_sp) {
        thread->rest = THREAD_WAITING;
        thread->sp = status->exit_sp ?: status->waiting_sp;
        return;
    }
    traced->wait = proc.base ? (Wait){.number = -1} : tracing_wait_of(traced->id);

    bool is_asleep = traced->wait.number >= 0;

    thread->sp = is_asleep ? traced->wait.sp - RED_ZONE_BYTES : 0;
    thread->rest = is_asleep ? THREAD_ASLEEP : THREAD_MOVING;
    if (known->switches_at_attach &&
        known->switches_at_attach == proc_thread_switches(traced->id) + 1)
        thread->rest = THREAD_UNTOUCHED;
    else if ((is_asleep || stops_runners) && tracing_is_possible() && !proc.base &&
             !tracing_would_disturb(&traced->wait, counters_file.word_bytes))
        thread->is_seized = interrupt_while_paused(traced);
}

/* Gives how many may yet come to rest. One that sleeps may only be waiting for a lock. */
static unsigned look_at_all(const Array *statuses, bool stops_runners)
{
    Array *threads = present.result.threads;
    unsigned restless = 0;

    for (size_t i = array_size(threads); i-- > 0;) {
        SeenThread *thread = array_at(threads, i);

        if (thread->rest < THREAD_UNTOUCHED)
            look_at(thread, status_of(statuses, thread->inner_id), stops_runners);
        if (thread->rest == THREAD_MOVING && strchr("ZX", proc_thread_state(thread->traced.id)))
            array_remove(threads, i);
        else
            restless += thread->rest == THREAD_MOVING ||
                        (thread->rest == THREAD_ASLEEP && (thread->is_seized || !stops_runners));
    }
    return restless;
}

static void judge(Pause *result, const Array *statuses)
{
    result->is_whole = true;
    for (size_t i = 0; i < array_size(result->threads); i++) {
        const SeenThread *thread = array_at(result->threads, i);
        const ThreadStatus *status = status_of(statuses, thread->inner_id);

        result->unknown += thread->rest < THREAD_UNTOUCHED;
        result->is_whole &= thread->rest >= THREAD_WAITING && !(status && status->is_resizing);
    }
}

/* While it waits for the last threads, the first are held up. */
static void bring_to_rest(void)
{
    const double own_time = 0.002;
    const double patience = present.is_brief ? LONGEST_PAUSE_MS / 3e3 : 0.25;
    double start = seconds_now();
    HashTable seen = {0};

    for (bool goes_on = true; goes_on;) {
        double waited = seconds_now() - start;
        Array *statuses = sorted_statuses();
        bool has_new = add_new_threads(&seen, statuses);
        unsigned restless = look_at_all(statuses, waited > own_time);

        goes_on = (restless || has_new) && waited < patience;
        if (!goes_on)
            judge(&present.result, statuses);
        else if (restless)
            usleep(100);
        array_delete(statuses);
    }
    hash_destroy(&seen);
}

/* The observer's first thread waits while this uses core/. */
static void *run_tracer(void *unused)
{
    struct timespec limit;

    clock_gettime(CLOCK_REALTIME, &limit);
    limit.tv_nsec += LONGEST_PAUSE_MS * 1000000L;
    limit.tv_sec += limit.tv_nsec / 1000000000;
    limit.tv_nsec %= 1000000000;
    bring_to_rest();
    sem_post(&present.at_rest);
    while ((present.is_brief ? sem_timedwait(&present.may_end, &limit)
                             : sem_wait(&present.may_end)) != 0 &&
           !(present.has_expired = errno == ETIMEDOUT))
        ;
    for (size_t i = 0; i < array_size(present.result.threads); i++) {
        const SeenThread *thread = array_at(present.result.threads, i);

        if (thread->rest == THREAD_STOPPED)
            tracing_let_go(&thread->traced);
    }
    return unused;
}

/* So that the pause need not wait for /proc. */
static void learn_threads(void)
{
    Array *ids = proc_threads();
    HashTable earlier = known_threads;

    known_threads = (HashTable){0};
    for (size_t i = 0; i < array_size(ids); i++) {
        int id = *ARRAY_AT(int, ids, i);
        const KnownThread *known = hash_find(&earlier, id);

        if (known)
            *HASH_NODE(KnownThread, known_threads, id) = *known;
        known_thread(id);
    }
    hash_destroy(&earlier);
    array_delete(ids);
}

Pause pause_begin(bool is_brief)
{
    learn_threads();
    array_delete(present.result.threads);
    present = (typeof(present)){.is_on = true, is_brief, .result.threads = NEW_ARRAY(SeenThread)};
    sem_init(&present.at_rest, 0, 0);
    sem_init(&present.may_end, 0, 0);
    counters_want(is_brief ? WANTS_BRIEF_PAUSE : WANTS_LAST_PAUSE);
    if (!(present.has_tracer = pthread_create(&present.tracer, NULL, run_tracer, NULL) == 0))
        platform_abandon_walk("the observer cannot start a thread");
    while (sem_wait(&present.at_rest) != 0)
        ;
    return present.result;
}

bool pause_end(void)
{
    if (!present.is_on)
        return true;
    present.is_on = false;
    sem_post(&present.may_end);

    bool has_held = counters_stop_wanting(WANTS_BRIEF_PAUSE | WANTS_LAST_PAUSE);

    if (present.has_tracer)
        pthread_join(present.tracer, NULL);
    return has_held && !present.has_expired;
}

/* The pause keeps a thread that wakes meanwhile from entering another wait. */
bool pause_discard_signal(int signal)
{
    Array *ids = tracing_is_possible() && !proc.base ? proc_threads() : NULL;
    bool is_done = false;

    counters_want(WANTS_BRIEF_PAUSE);
    for (size_t i = 0; i < array_size(ids) && !is_done; i++) {
        Traced thread = {*ARRAY_AT(int, ids, i), .wait = tracing_wait_of(*ARRAY_AT(int, ids, i))};

        if (thread.wait.number >= 0 && proc_thread_state(thread.id) == 'S' &&
            !tracing_would_disturb(&thread.wait, counters_file.word_bytes) &&
            interrupt_while_paused(&thread)) {
            is_done = tracing_has_stopped(&thread, true) && tracing_discard_signal(&thread, signal);
            tracing_let_go(&thread);
        }
    }
    counters_stop_wanting(WANTS_BRIEF_PAUSE);
    array_delete(ids);
    return is_done;
}

unsigned pause_count_threads(void)
{
    Array *ids = proc_threads();
    Array *statuses = sorted_statuses();
    unsigned count = 0;

    for (size_t i = 0; i < array_size(ids); i++)
        count += is_programs(*ARRAY_AT(int, ids, i), statuses);
    array_delete(statuses);
    array_delete(ids);
    return count;
}
