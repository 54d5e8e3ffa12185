#include "native/library/hooks/signals.h"

#include <signal.h>

#include "native/library/hooks/endings.h"
#include "native/library/hooks/entry.h"
#include "native/shared/system_calls.h"

#define BIT_OF(signal) (1U << (signal))

#define IGNORED_BY_DEFAULT (BIT_OF(SIGCHLD) | BIT_OF(SIGCONT) | BIT_OF(SIGURG) | BIT_OF(SIGWINCH))

/* By default these do not end a process, or cannot be caught. */
static const unsigned others = 1 | IGNORED_BY_DEFAULT | BIT_OF(SIGKILL) | BIT_OF(SIGSTOP) |
                               BIT_OF(SIGTSTP) | BIT_OF(SIGTTIN) | BIT_OF(SIGTTOU);

static bool takes_fatal, blocks_write_signal;
static int write_signal;
static struct sigaction programs_action; /* For that signal. */

ORIGINAL(sigaction);

static bool is_fatal(int number)
{
    return takes_fatal && number > 0 && number <= SIGSYS && !(others & BIT_OF(number)) &&
           number != write_signal;
}

static bool ignores(int number, sighandler_t handler)
{
    return handler == SIG_IGN || (handler == SIG_DFL && number > 0 && number <= SIGSYS &&
                                  IGNORED_BY_DEFAULT & BIT_OF(number));
}

/* The child of a vfork shares our memory, but has actions of its own. */
static void note_handler(int number, sighandler_t handler)
{
    if (!ignores(number, handler) || session_is_for_this_process())
        signals_note_ignored(number, ignores(number, handler));
}

/* It comes when the handler returns, so a core dump shows the code that it interrupted. */
static void raise_again(int number)
{
    long thread = SYSTEM_CALL(gettid);

    SYSTEM_CALL(tgkill, getpid(), thread, number);
}

static void on_fatal_signal(int number)
{
    static const struct sigaction by_default = {.sa_handler = SIG_DFL};

    endings_survive_fault();
    if (session_state() == SESSION_COUNTING && session_is_for_this_process())
        counters->was_killed = true;
    endings_finish(0);
    ORIGINAL_OF(sigaction)(number, &by_default, NULL);
    raise_again(number);
}

/* Only a stack that has overflowed needs the program's other one, which may be too small. */
static const struct sigaction *fatal_action(int number)
{
    static const struct sigaction usual = {.sa_handler = on_fatal_signal, .sa_flags = SA_RESTART};
    static const struct sigaction for_faults = {.sa_handler = on_fatal_signal,
                                                .sa_flags = SA_ONSTACK};

    return number == SIGSEGV ? &for_faults : &usual;
}

/* Once the session has ended, the signal is the program's again. */
static void on_write_signal(int number)
{
    if (session_state() != SESSION_NONE && !(counters->wants & WANTS_STOP)) {
        __atomic_fetch_add(&counters->signals, 1, __ATOMIC_RELAXED);
    } else if (!blocks_write_signal) {
        write_signal = 0;
        ORIGINAL_OF(sigaction)(number, &programs_action, NULL);
        raise_again(number);
    }
}

void signals_block_ours(bool blocks)
{
    if (blocks_write_signal)
        SYSTEM_CALL(rt_sigprocmask, blocks ? SIG_BLOCK : SIG_UNBLOCK,
                    &(ULong){1ULL << (write_signal - 1)}, NULL, sizeof(ULong));
}

/* The first process of a container does not die of a signal that it has no handler for. */
void signals_take(bool is_attached)
{
    static const struct sigaction write_action = {.sa_handler = on_write_signal,
                                                  .sa_flags = SA_RESTART};
    static struct sigaction old;

    if (write_signal)
        ORIGINAL_OF(sigaction)(write_signal, &programs_action, NULL);
    if ((write_signal = (int)settings.write_on_signal))
        ORIGINAL_OF(sigaction)(write_signal, &write_action, &programs_action);
    blocks_write_signal = write_signal && !is_attached;
    signals_block_ours(true);
    takes_fatal = !is_attached && getpid() != 1;
    for (int number = 1; number <= SIGSYS; number++) {
        if (ORIGINAL_OF(sigaction)(number, NULL, &old) != 0)
            continue;
        signals_note_ignored(number, ignores(number, old.sa_handler));
        if (is_fatal(number) && old.sa_handler == SIG_DFL)
            ORIGINAL_OF(sigaction)(number, fatal_action(number), NULL);
    }
}

EXPORTED int sigaction(int number, const struct sigaction *action, struct sigaction *old)
{
    if (write_signal && number == write_signal) {
        struct sigaction before = programs_action;

        programs_action = action ? *action : before;
        if (old)
            *old = before;
        return 0;
    }
    if (action)
        note_handler(number, action->sa_handler);

    bool stays_ours = is_fatal(number) && action && action->sa_handler == SIG_DFL;
    int result = ORIGINAL_OF(sigaction)(number, stays_ours ? fatal_action(number) : action, old);

    if (result == 0 && old && old->sa_handler == on_fatal_signal)
        *old = (struct sigaction){.sa_handler = SIG_DFL};
    return result;
}

static long set_handler(WordFunction original, int number, long handler)
{
    sighandler_t old = programs_action.sa_handler;

    if (write_signal && number == write_signal) {
        programs_action = (struct sigaction){.sa_handler = (sighandler_t)handler};
        return (long)old;
    }
    note_handler(number, (sighandler_t)handler);
    if ((sighandler_t)handler == SIG_DFL && is_fatal(number))
        handler = (long)on_fatal_signal;
    old = (sighandler_t)original(number, handler, 0, 0, 0, 0);
    return (long)(old == on_fatal_signal ? SIG_DFL : old);
}

static long set_mask(WordFunction original, int how, const sigset_t *wanted, long old)
{
    sigset_t changed;

    if (blocks_write_signal && wanted) {
        changed = *wanted;
        (how == SIG_UNBLOCK ? sigdelset : sigaddset)(&changed, write_signal);
        wanted = &changed;
    }
    return original(how, (long)wanted, old, 0, 0, 0);
}

#define SETS_HANDLER(name)                                                                         \
    WRAP(name, ((void)c, (void)d, (void)e, (void)f, set_handler(original, (int)a, b)))
#define SETS_MASK(name)                                                                            \
    WRAP(name, ((void)d, (void)e, (void)f, set_mask(original, (int)a, (const sigset_t *)b, c)))

// clang-format off
SETS_HANDLER(signal) SETS_HANDLER(bsd_signal) SETS_HANDLER(sysv_signal) SETS_HANDLER(__sysv_signal)
SETS_HANDLER(sigset) SETS_MASK(sigprocmask) SETS_MASK(pthread_sigmask)
    // clang-format on
