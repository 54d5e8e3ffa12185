#include "native/hooks/signals.h"

#include "native/hooks/entry.h"
#include "native/options/options.h"
#include "native/writing/clerk.h"

static const int fatal_signals[] = {SIGHUP, SIGINT, SIGQUIT, SIGILL, SIGABRT,
                                    SIGBUS, SIGFPE, SIGSEGV, SIGTERM};

static bool takes_fatal;
static int write_signal;
static struct sigaction programs_action; /* For that signal. */

static bool is_fatal(int number)
{
    for (unsigned i = 0; takes_fatal && i < COUNT_OF(fatal_signals); i++) {
        if (fatal_signals[i] == number)
            return number != write_signal;
    }
    return false;
}

/* The signal is raised again, and comes when the handler returns, so a core dump shows the code
 * that it interrupted. A second one during the write ends the program at once. */
static void on_fatal_signal(int number, siginfo_t *details, void *context)
{
    bool can_wait = number != SIGABRT && (details->si_code <= 0 || details->si_code == SI_KERNEL) &&
                    number != SIGSEGV;
    bool is_busy = this_thread.has_lock || this_thread.is_saving;
    bool writes = is_recording() && saving_is_for_this_process();

    (void)context;
    if (writes && is_busy && can_wait && !this_thread.put_off_signal) {
        this_thread.put_off_signal = number;
        return;
    }
    next.signal(number, SIG_DFL);
    if (writes && !is_busy) {
        enter();
        saving_write_last(NULL);
    }
    raise(number);
}

static const struct sigaction fatal_action = {.sa_sigaction = on_fatal_signal,
                                              .sa_flags = SA_SIGINFO | SA_ONSTACK | SA_RESTART};

static void on_write_signal(int number)
{
    (void)number;
    clerk_pass_signal();
}

void signals_block_ours(bool blocks)
{
    sigset_t ours;

    sigemptyset(&ours);
    if (write_signal && sigaddset(&ours, write_signal) == 0)
        next.pthread_sigmask(blocks ? SIG_BLOCK : SIG_UNBLOCK, &ours, NULL);
}

/* The first process of a container does not die of a signal that it has no handler for. */
void signals_take(bool takes_fatal_ones)
{
    struct sigaction old;

    takes_fatal = takes_fatal_ones && getpid() != 1;
    if ((write_signal = options.write_on_signal))
        next.sigaction(write_signal,
                       &(struct sigaction){.sa_handler = on_write_signal, .sa_flags = SA_RESTART},
                       &programs_action);
    signals_block_ours(true);
    for (int number = 1; number < SIGSYS; number++) {
        if (is_fatal(number) && next.sigaction(number, NULL, &old) == 0 &&
            old.sa_handler == SIG_DFL)
            next.sigaction(number, &fatal_action, NULL);
    }
}

void signals_give_back(void)
{
    if (write_signal)
        next.sigaction(write_signal, &programs_action, NULL);
    write_signal = 0;
}

EXPORTED int sigaction(int number, const struct sigaction *action, struct sigaction *old)
{
    next_ensure();
    if (write_signal && number == write_signal) {
        struct sigaction before = programs_action;

        programs_action = action ? *action : before;
        if (old)
            *old = before;
        return 0;
    }
    bool stays_ours = action && action->sa_handler == SIG_DFL && is_fatal(number);
    int result = next.sigaction(number, stays_ours ? &fatal_action : action, old);
    if (result == 0 && old && old->sa_sigaction == on_fatal_signal)
        *old = (struct sigaction){.sa_handler = SIG_DFL};
    return result;
}

static sighandler_t set_handler(typeof(signal) *original, int number, sighandler_t handler)
{
    struct sigaction old;

    if ((write_signal && number == write_signal) || (handler == SIG_DFL && is_fatal(number)))
        return sigaction(number, &(struct sigaction){.sa_handler = handler}, &old) ? SIG_ERR
                                                                                   : old.sa_handler;
    old.sa_handler = original(number, handler);
    return old.sa_sigaction == on_fatal_signal ? SIG_DFL : old.sa_handler;
}

EXPORTED sighandler_t signal(int number, sighandler_t handler)
{
    return set_handler(NEXT(signal), number, handler);
}

EXPORTED sighandler_t strict_signal(int number, sighandler_t handler)
{
    return set_handler(NEXT(strict_signal), number, handler);
}

/* The signal of --write-on stays blocked, so that it fails no system call. */
static const sigset_t *keeping_ours(int how, const sigset_t *wanted, sigset_t *room)
{
    if (!write_signal || !wanted || options.attached_process)
        return wanted;
    *room = *wanted;
    (how == SIG_UNBLOCK ? sigdelset : sigaddset)(room, write_signal);
    return room;
}

EXPORTED int sigprocmask(int how, const sigset_t *wanted, sigset_t *old)
{
    return NEXT(sigprocmask)(how, keeping_ours(how, wanted, &(sigset_t){0}), old);
}

EXPORTED int pthread_sigmask(int how, const sigset_t *wanted, sigset_t *old)
{
    return NEXT(pthread_sigmask)(how, keeping_ours(how, wanted, &(sigset_t){0}), old);
}
