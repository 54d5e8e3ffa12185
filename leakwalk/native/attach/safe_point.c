#include "native/attach/safe_point.h"

#include <errno.h>
#include <linux/futex.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/ptrace.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "core/base/hash_table.h"
#include "core/base/platform.h"
#include "native/attach/calls.h"
#include "native/attach/link_map.h"
#include "native/attach/refusals.h"
#include "native/library/unwind/signal_returns.h"
#include "native/observer/process/proc.h"
#include "native/observer/process/regions.h"

enum {
    RUNNING_MS = 200, /* A thread that has made no delicate call for so long is likely in none. */
    SHORT_WAIT_MS = 1000,
    PATIENCE_MS = 5000,
};

/* What a stop would do to a thread. */
typedef enum {
    RUNS,
    SLEEPS,        /* Nothing. */
    HAS_TIMEOUT,   /* That would start again. */
    AWAITS_SOCKET, /* The same, if the socket has a timeout, as few do. */
    TRANSFERS,     /* It could return with a part of its work done. So may any unknown call. */
    AWAITS_LOCK,   /* Nothing, but it may hold another. */
} Activity;

typedef struct {
    HashNode node; /* Keyed by the thread's number. */
    ULong sleeps;  /* How often it had gone to sleep by the latest look. */
    bool was_seen;
    unsigned delicate_at; /* When it was last in a call that a stop could disturb. */
    Addr unsafe_sp;       /* Where it has been found asleep at a place that is not safe, or 0. */
} Watched;

typedef struct {
    Array *regions;
    Array *allocators; /* Of Addr: one in each object whose code may hold a lock that we need. */
    HashTable threads;
    unsigned now, hopeful_at; /* In milliseconds, from 1 at the start. */
} Search;

/* glibc's locks wait for the value 2, and other libraries' spin with a timeout. A thread in setuid
 * holds a lock that dlopen needs, and waits for a count in its own frame. */
static bool waits_for_lock(const Wait *wait)
{
    enum { FUTEX_64 = 422, CONTENDED = 2, OWN_FRAMES = 1024 };
    Addr command = wait->arguments[1] & FUTEX_CMD_MASK;

    return (wait->number == SYS_futex || wait->number == FUTEX_64) &&
           command != FUTEX_WAIT_BITSET &&
           (command != FUTEX_WAIT || (int)wait->arguments[2] == CONTENDED || wait->arguments[3] ||
            wait->arguments[0] - wait->sp < OWN_FRAMES);
}

static Activity receiving(Addr flags)
{
    return flags & MSG_WAITALL ? TRANSFERS : AWAITS_SOCKET;
}

static Activity activity_in(const Wait *wait)
{
    enum { SIGTIMEDWAIT_64 = 421, EPOLL_PWAIT2 = 441 };
    enum { ACCEPT = 5, RECV = 10, RECVFROM = 12, RECVMSG = 17, ACCEPT4 = 18 };

    if (wait->number < 0)
        return RUNS;
    if (!tracing_would_disturb(wait, sizeof(Addr)))
        return waits_for_lock(wait) ? AWAITS_LOCK : SLEEPS;
    switch (wait->number) {
#ifndef __aarch64__
    case SYS_epoll_wait:
#endif
    case SYS_epoll_pwait:
    case SYS_rt_sigtimedwait:
    case SIGTIMEDWAIT_64:
        return HAS_TIMEOUT;
    case EPOLL_PWAIT2:
        return wait->arguments[3] ? HAS_TIMEOUT : SLEEPS;
    case SYS_openat: /* Of a named pipe. */
#ifdef SYS_fcntl64
    case SYS_fcntl64:
#endif
    case SYS_fcntl:
        return SLEEPS;
#ifdef __i386__
    case SYS_socketcall: {
        Addr call = wait->arguments[0];
        Addr flags = MSG_WAITALL;

        if (call == RECV || call == RECVFROM || call == RECVMSG)
            proc_read(wait->arguments[1] + (call == RECVMSG ? 8 : 12), &flags, sizeof flags);
        return call == ACCEPT || call == ACCEPT4 ? AWAITS_SOCKET : receiving(flags);
    }
#else
    case SYS_accept:
#endif
    case SYS_accept4:
    case SYS_read:
    case SYS_readv:
        return AWAITS_SOCKET;
#ifdef __arm__
    case SYS_recv:
#endif
    case SYS_recvfrom:
        return receiving(wait->arguments[3]);
    case SYS_recvmsg:
        return receiving(wait->arguments[2]);
    default:
        return TRANSFERS;
    }
}

/* Notes what the thread sleeps in. A timeout that has begun since the last look can start again. */
static bool can_stop(Search *search, Traced *thread)
{
    Watched *watched = HASH_NODE(Watched, search->threads, thread->id);
    ULong sleeps = strtoull(thread_field(thread->id, "voluntary_ctxt_switches"), NULL, 10);
    bool is_fresh = watched->was_seen && sleeps != watched->sleeps;
    char state = *thread_field(thread->id, "State");

    watched->sleeps = sleeps;
    watched->was_seen = true;
    if (state != 'R' && state != 'S')
        return false;
    thread->wait = tracing_wait_of(thread->id);
    if (thread->wait.sp && thread->wait.sp == watched->unsafe_sp)
        return false;

    Activity activity = activity_in(&thread->wait);

    if (activity == HAS_TIMEOUT || activity == AWAITS_SOCKET || activity == TRANSFERS)
        watched->delicate_at = search->now;
    switch (activity) {
    case RUNS:
        return search->now - watched->delicate_at > RUNNING_MS;
    case SLEEPS:
        return true;
    case AWAITS_SOCKET:
        return is_fresh || search->now > SHORT_WAIT_MS;
    case HAS_TIMEOUT:
        search->hopeful_at = search->now;
        return is_fresh;
    case TRANSFERS:
        search->hopeful_at = search->now;
        return false;
    default:
        return false;
    }
}

static bool is_same_file(const Search *search, const Region *region, Addr address)
{
    const Region *other = region_at(search->regions, address);

    return other && other->inode == region->inode && other->path == region->path;
}

/* libc holds none of its own locks in a call that the program made to sleep. */
static bool is_safe_code(const Search *search, Addr pc, bool is_asleep)
{
    const Region *code = region_at(search->regions, pc);

    if (!code || is_same_file(search, code, link_map_loader().section))
        return false;
    for (size_t i = 0; !is_asleep && i < array_size(search->allocators); i++) {
        if (is_same_file(search, code, *ARRAY_AT(Addr, search->allocators, i)))
            return false;
    }
    return is_asleep || region_has_file(code);
}

/* Below a coroutine's stack there may be anything. A thread's own has a guard below it, and above
 * it the thread's control block, which has its list of robust mutexes. */
static bool has_room(const Search *search, const Region *stack, int thread, Addr sp)
{
    const Region *below = region_at(search->regions, stack->start - 1);
    Addr control = 0;

    if (strcmp(stack->path, "[stack]") == 0)
        return true;
    syscall(SYS_get_robust_list, thread, &control, &(size_t){0});
    return sp - stack->start >= CALLS_STACK_BYTES &&
           ((control > sp && control < stack->end) ||
            (below && !below->is_readable && below->end - below->start <= 1 << 16));
}

static bool has_signal_frame(const Search *search, Addr sp, Addr end)
{
    static Addr words[32 * 1024];
    size_t size = proc_read_some(ROUND_UP(sp, sizeof(Addr)), words, MIN(end - sp, sizeof words));

    for (size_t i = 0; i < size / sizeof(Addr); i++) {
        const Region *region = region_at(search->regions, words[i]);
        char code[SIGNAL_RETURN_BYTES];

        if (region && region->is_executable &&
            proc_read(signal_return_start(words[i]), code, sizeof code) &&
            signal_return_kind(code) != RULE_NONE)
            return true;
    }
    return false;
}

/* A handler runs with its signal blocked. Either sign alone is common outside one. */
static bool may_be_in_handler(const Search *search, int thread, Addr sp, Addr stack_end)
{
    ULong handled = strtoull(thread_field(thread, "SigCgt"), NULL, 16);
    ULong blocked = ~0ULL;

    ptrace(PTRACE_GETSIGMASK, thread, sizeof blocked, &blocked);
    return (handled & blocked) && has_signal_frame(search, sp, stack_end);
}

static bool is_safe(Search *search, Traced *thread)
{
    Addr sp = registers_sp(&thread->registers);
    const Region *stack = region_at(search->regions, sp);
    bool is_asleep = thread->wait.number >= 0 && sp == thread->wait.sp &&
                     registers_resume_wait(&thread->registers, &thread->wait);

    if (thread->signal || !stack || !link_map_is_ready())
        return false;
    if (is_safe_code(search, registers_pc(&thread->registers), is_asleep) &&
        has_room(search, stack, thread->id, sp) &&
        !may_be_in_handler(search, thread->id, sp, stack->end))
        return true;
    if (is_asleep)
        HASH_NODE(Watched, search->threads, thread->id)->unsafe_sp = sp;
    return false;
}

static bool try_thread(Search *search, Traced *thread)
{
    if (!can_stop(search, thread))
        return false;
    if (!tracing_interrupt(thread)) {
        int error = errno;

        if (error != ESRCH && !strchr("ZX", *thread_field(thread->id, "State")))
            refuse_tracing(thread->id, error);
        return false;
    }
    if (tracing_has_stopped(thread, true) && is_safe(search, thread))
        return true;
    tracing_let_go(thread);

    /* Our own stop must not make its next wait seem fresh. */
    HASH_NODE(Watched, search->threads, thread->id)->was_seen = false;
    return false;
}

static bool try_all(Search *search, Traced *thread)
{
    Array *ids = proc_threads();
    bool is_found = false;

    for (size_t i = 0; i < array_size(ids) && !is_found; i++) {
        *thread = (Traced){.id = *ARRAY_AT(int, ids, i)};
        is_found = try_thread(search, thread);
    }
    array_delete(ids);
    return is_found;
}

/* tcmalloc takes stacks with its locks held, so unwinders count as part of the allocator. */
static Array *find_allocators(const Array *objects)
{
    Array *allocators = NEW_ARRAY(Addr);

    for (size_t i = 0; i < array_size(objects); i++) {
        const Dynamic *object = array_at(objects, i);

        if (link_map_symbol(object, "malloc") || link_map_symbol(object, "_Unwind_Backtrace") ||
            link_map_symbol(object, "pthread_create"))
            array_add(allocators, &object->section);
    }
    return allocators;
}

static void pause_or_refuse(const Search *search)
{
    static bool has_said;
    sigset_t pending;

    sigpending(&pending);
    if (sigismember(&pending, SIGINT) || sigismember(&pending, SIGTERM) ||
        sigismember(&pending, SIGHUP))
        refuse("none of its threads could be stopped safely in time. It has not been changed");
    if (search->now - search->hopeful_at > PATIENCE_MS)
        refuse("for %d seconds, each of its threads was inside libc, the allocator or a signal "
               "handler, or on a small stack, where it is not safe to load a library. It has not "
               "been changed. Try again, or start it with leakwalk --native",
               PATIENCE_MS / 1000);
    if (search->hopeful_at > 2 * SHORT_WAIT_MS && !has_said) {
        fprintf(stderr,
                "leakwalk: waiting for process %d to end a system call that a stop would "
                "disturb. Give it some work, or press Ctrl-C to give up.\n",
                proc.pid);
        has_said = true;
    }
    usleep(1000);
}

bool safe_point_stop(const Array *objects, Traced *thread)
{
    Search search = {.allocators = find_allocators(objects)};
    unsigned start = platform_milliseconds() - 1;
    bool is_found = false;

    for (unsigned looks = 0; !is_found && !proc_is_gone(); looks++) {
        if (looks % 128 == 0) {
            array_delete(search.regions);
            search.regions = regions_read();
        }
        search.now = platform_milliseconds() - start;
        if (!(is_found = link_map_is_ready() && try_all(&search, thread)))
            pause_or_refuse(&search);
    }
    array_delete(search.regions);
    array_delete(search.allocators);
    hash_destroy(&search.threads);
    return is_found;
}
