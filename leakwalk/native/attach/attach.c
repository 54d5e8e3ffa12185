#include "native/attach/attach.h"

#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "core/options/options.h"
#include "native/observer/base/host.h"
#include "native/observer/serving/observer.h"
#include "native/observer/walking/older_blocks.h"

static int record(int pid, Libraries libraries)
{
    Observed observed = {.pid = pid, .is_attached = true};

    host_allow_descriptors();
    observer_check_files(pid);
    observed.counters = inject(pid, libraries, observer_settings());

    /* The observer may put a log file in the place of standard error. */
    int terminal = dup(STDERR_FILENO);

    dprintf(terminal, "leakwalk: recording process %d. Press Ctrl-C to end.\n", pid);

    Observation result = observe(observed);

    if (!options.is_quiet)
        older_blocks_print(platform_log());
    if (result.has_ended)
        dprintf(terminal, "leakwalk: process %d has ended, or started another program\n", pid);
    else
        dprintf(terminal, "leakwalk: detached from process %d, which runs on\n", pid);
    if (options.error_status && options.leak_check == LEAK_CHECK_FULL &&
        result.outcome != ENDING_CLEAN)
        return (int)options.error_status;
    return result.has_failed;
}

static int wait_for(int child, const sigset_t *signals)
{
    int status;

    while (waitpid(child, &status, WNOHANG) != child) {
        int number = sigwaitinfo(signals, NULL);

        if (number > 0 && number != SIGCHLD)
            kill(child, SIGTERM);
    }
    if (WIFSIGNALED(status))
        fail(1, "the observer has died: %s", strsignal(WTERMSIG(status)));
    return WEXITSTATUS(status);
}

/* A child does the work, so that the files are written even if the command is killed. */
int attach(int pid, Libraries libraries)
{
    int command = getpid();
    sigset_t signals;

    sigemptyset(&signals);
    sigaddset(&signals, SIGINT);
    sigaddset(&signals, SIGTERM);
    sigaddset(&signals, SIGHUP);
    sigaddset(&signals, SIGCHLD);
    sigprocmask(SIG_BLOCK, &signals, NULL);
    signal(SIGCHLD, SIG_DFL); /* If it were ignored, waitpid would fail. */
    signal(SIGPIPE, SIG_IGN);

    int child = fork();

    if (child < 0)
        fail(1, "cannot start a process to observe process %d: %s", pid, strerror(errno));
    if (child > 0)
        return wait_for(child, &signals);
    signal(SIGTSTP, SIG_IGN); /* The process may be waiting for us. */
    prctl(PR_SET_PDEATHSIG, SIGTERM);
    return getppid() == command ? record(pid, libraries) : 1;
}
