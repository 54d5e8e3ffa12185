#include "native/launcher/supervisor.h"

#include <signal.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/wait.h>

#include "core/options/options.h"
#include "native/launcher/listener.h"
#include "native/observer/base/host.h"
#include "native/shared/system_calls.h"

/* What the terminal sends reaches the child by itself. */
static int wait_for(int child, const sigset_t *signals)
{
    siginfo_t signal;
    int status;

    while (waitpid(child, &status, WNOHANG) != child) {
        if (sigwaitinfo(signals, &signal) > 0 && signal.si_code <= 0)
            kill(child, signal.si_signo);
    }
    return status;
}

void supervisor_fork(void)
{
    sigset_t all;
    sigset_t before;

    sigfillset(&all);
    sigdelset(&all, SIGTSTP);
    sigprocmask(SIG_BLOCK, &all, &before);

    sighandler_t on_child = signal(SIGCHLD, SIG_DFL);
    int child = fork();

    if (child < 0)
        fail(1, "cannot start the program");
    if (child == 0) {
        prctl(PR_SET_PDEATHSIG, SIGKILL);
        signal(SIGCHLD, on_child);
        sigprocmask(SIG_SETMASK, &before, NULL);
        return;
    }

    int status = wait_for(child, &all);

    while (family->listener > 0 && !family->first_has_ended && kill(family->listener, 0) == 0)
        futex_wait((uint32_t *)&family->first_has_ended, false, PULSE_MS);
    if (WIFSIGNALED(status)) {
        signal(WTERMSIG(status), SIG_DFL);
        raise(WTERMSIG(status));
        sigprocmask(SIG_UNBLOCK, &all, NULL);
    }
    exit(family->listener > 0 && !family->first_has_passed ? options.error_status
                                                           : WEXITSTATUS(status));
}
