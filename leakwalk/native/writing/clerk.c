#include "native/writing/clerk.h"

#include "native/counting/threads.h"
#include "native/options/options.h"
#include "native/writing/saving.h"

#include <signal.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { TICK_MS = 100 };

static pthread_t clerk;
static bool is_running;

/* A process lasts as long as any of its threads, so ours must not outlast the program's. The folder
 * has a link for each, and two more. The first thread stays in it, but without its program. */
static bool is_last_thread(void)
{
    struct stat tasks;
    char target;

    return stat("/proc/self/task", &tasks) == 0 && tasks.st_nlink == 4 &&
           readlink("/proc/self/exe", &target, 1) < 0 &&
           readlink("/proc/thread-self/exe", &target, 1) > 0;
}

static void *run(void *unused)
{
    unsigned written_at = platform_milliseconds();
    long tick_ms = MIN(options.write_every_ms ?: TICK_MS, TICK_MS);
    sigset_t wanted;

    this_thread.is_inside = true;
    saving_set_idle_thread((int)syscall(SYS_gettid));
    pthread_setname_np(pthread_self(), "leakwalk");
    sigemptyset(&wanted);
    if (options.write_on_signal)
        sigaddset(&wanted, options.write_on_signal);
    while (__atomic_load_n(&is_running, __ATOMIC_ACQUIRE) && !is_last_thread()) {
        if (sigtimedwait(&wanted, NULL, &(struct timespec){0, tick_ms * 1000000}) > 0)
            saving_write_numbered(true);
        if (options.write_every_ms &&
            platform_milliseconds() - written_at >= options.write_every_ms) {
            saving_write_routine();
            written_at = platform_milliseconds();
        }
    }
    saving_set_idle_thread(0);
    this_thread.is_inside = false; /* The last thread goes on to call exit. */
    return unused;
}

void clerk_start(void)
{
    sigset_t all;
    sigset_t before;

    if (!(is_running = options.write_every_ms || options.write_on_signal))
        return;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    if (pthread_create(&clerk, NULL, run, NULL) != 0) {
        is_running = false;
        print(platform_log(), "Warning: --write-every and --write-on need a thread, and none can "
                              "be started.\n");
    }
    pthread_sigmask(SIG_SETMASK, &before, NULL);
}

void clerk_stop(void)
{
    if (__atomic_exchange_n(&is_running, false, __ATOMIC_ACQ_REL))
        pthread_join(clerk, NULL);
}

void clerk_pass_signal(void)
{
    if (__atomic_load_n(&is_running, __ATOMIC_ACQUIRE))
        pthread_kill(clerk, options.write_on_signal);
}
