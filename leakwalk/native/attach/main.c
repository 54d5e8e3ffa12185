/* leakwalk-attach PID LIBRARY OPTIONS: the part of `leakwalk --native --pid` that stays outside the
 * process. LIBRARY is an absolute path, and OPTIONS goes to leakwalk_native_start. */
#include <errno.h>
#include <limits.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "native/attach/inject.h"
#include "native/attach/link.h"
#include "native/attach/objects.h"
#include "native/attach/process.h"

/* A thread whose tracer dies during a call would crash. So the tracer is a child that no key, and
 * no signal to this command or its group, can reach. */
static void inject_apart(pid_t pid, const char *library, const char *options)
{
    pid_t command = getpid(), child = fork();
    int status;

    if (child == 0) {
        sigset_t all;

        sigfillset(&all);
        sigprocmask(SIG_BLOCK, &all, NULL);
        setsid();
        inject(pid, library, options, command);
        exit(0);
    }
    if (child < 0 || waitpid(child, &status, 0) != child)
        refuse("%s", strerror(errno));
    if (status != 0)
        exit(1);
}

static int explain_ending(pid_t pid, LinkState state)
{
    if (state == LINK_NOT_REDIRECTED)
        refuse("a security policy forbids it to change its own tables of functions");
    if (state == LINK_NOT_STARTED)
        refuse("the recorder would not start. Its reason is in the process's standard error");
    fprintf(stderr, "leakwalk: detached from process %d, which runs on%s\n", pid,
            state == LINK_DONE ? "" : ", but it could not write all the files");
    return state != LINK_DONE;
}

static int watch(pid_t pid, const sigset_t *endings)
{
    const struct timespec tick = {0, LINK_TICK_MILLISECONDS * 1000000L};
    Addr at = objects_find("leakwalk_attach_link");
    bool is_announced = false;
    Link link;

    for (unsigned pulse = 1; process_read(&link, at, sizeof link); pulse++) {
        if (!link_is_busy(link.state))
            return explain_ending(pid, link.state);
        if (link.state == LINK_RECORDING && !is_announced) {
            fprintf(stderr, "leakwalk: recording process %d. Press Ctrl-C to end.\n", pid);
            is_announced = true;
        }
        process_write(at + offsetof(Link, pulse), &pulse, sizeof pulse);
        if (sigtimedwait(endings, NULL, &tick) < 0)
            continue;
        if (link.should_stop) {
            fprintf(stderr, "leakwalk: process %d will finish the files by itself\n", pid);
            return 1;
        }
        process_write(at + offsetof(Link, should_stop), &(int){true}, sizeof(int));
    }
    fprintf(stderr,
            "leakwalk: process %d has ended, or started another program. "
            "It wrote the files first, unless a signal killed it.\n",
            pid);
    return 0;
}

int main(int count, char **arguments)
{
    char *end;
    sigset_t endings;

    if (count != 4) {
        fputs("leakwalk-attach is run by leakwalk --native --pid=PID\n", stderr);
        return 1;
    }

    long pid = strtol(arguments[1], &end, 10);

    if (*end || pid <= 0 || pid >= INT_MAX) {
        fprintf(stderr, "leakwalk: --pid needs the number of a process, not '%s'\n", arguments[1]);
        return 1;
    }
    process_open(pid);
    sigemptyset(&endings);
    sigaddset(&endings, SIGINT);
    sigaddset(&endings, SIGTERM);
    sigaddset(&endings, SIGHUP);
    sigprocmask(SIG_BLOCK, &endings, NULL);
    signal(SIGCHLD, SIG_DFL); /* If it were ignored, waitpid would fail. */
    inject_apart(pid, arguments[2], arguments[3]);
    return watch(pid, &endings);
}
