#include "valgrind/walks/interruption.h"

#include "valgrind/options/options.h"

enum { SHORT_WALK_MS = 500, SAME_OCCASION_MS = 2000 };

static struct {
    UInt start;
    vki_sigset_t was_pending, blocked;
} walk;

/* A program that is ending walks twice, and one signal should stop both. */
static struct {
    const HChar *name;
    UInt time;
} latest;

static vki_sigset_t pending_signals(void)
{
    vki_sigset_t pending = {0};

    system_call(__NR_rt_sigpending, (UWord)&pending, sizeof pending, 0);
    return pending;
}

void interruption_start_walk(void)
{
    ThreadId thread = VG_(get_running_tid)();

    walk.start = VG_(read_millisecond_timer)();
    walk.was_pending = pending_signals();
    if (VG_(is_valid_tid)(thread)) /* If every thread has ended, the last known mask is kept. */
        VG_(do_sys_sigprocmask)(thread, VKI_SIG_BLOCK, NULL, &walk.blocked);
    if (walk.start - latest.time > SAME_OCCASION_MS)
        latest.name = NULL;
}

static Bool is_ignored(Int signal)
{
    vki_sigaction_fromK_t action = {0};

    VG_(do_syscall)(__NR_rt_sigaction, signal, 0, (UWord)&action, sizeof(vki_sigset_t), 0, 0, 0, 0);
    return action.ksa_handler == VKI_SIG_IGN;
}

/* A signal that was already pending and blocked before the walk is not meant for it. */
static Bool asks_to_stop(const vki_sigset_t *pending, Int signal)
{
    return VG_(sigismember)(pending, signal) && signal != options.write_on_signal &&
           !(VG_(sigismember)(&walk.was_pending, signal) &&
             VG_(sigismember)(&walk.blocked, signal)) &&
           !is_ignored(signal);
}

const HChar *interruption_pending(void)
{
    static const struct {
        Int number;
        const HChar *name;
    } signals[] = {{VKI_SIGTERM, "SIGTERM"}, {VKI_SIGINT, "SIGINT"}, {VKI_SIGQUIT, "SIGQUIT"}};
    UInt now = VG_(read_millisecond_timer)();

    if (now - walk.start < SHORT_WALK_MS)
        return NULL;
    vki_sigset_t pending = pending_signals();
    for (UInt i = 0; i < COUNT_OF(signals); i++) {
        if (asks_to_stop(&pending, signals[i].number))
            latest.name = signals[i].name;
    }
    latest.time = latest.name ? now : latest.time;
    return latest.name;
}
