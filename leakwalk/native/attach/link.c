#include "native/attach/link.h"

#include <errno.h>
#include <pthread.h>
#include <signal.h>
#include <string.h>
#include <time.h>

#include "native/attach/redirect.h"

int leakwalk_native_start(const char *options);
int leakwalk_native_stop(void);

/* The command's pid alone will not do: it may be a zombie, or mean another process in a container.
 * Nor will its pulse alone, which a busy machine can hold up. */
enum {
    TICKS_TO_DOUBT = 500 / LINK_TICK_MILLISECONDS,
    TICKS_TO_GIVE_UP = 60000 / LINK_TICK_MILLISECONDS,
};

Link leakwalk_attach_link;
static char options[LINK_OPTIONS_BYTES];

static void wait_for_end(const volatile Link *link)
{
    unsigned silent_ticks = 0;
    int pulse = 0;

    while (!link->should_stop && silent_ticks < TICKS_TO_GIVE_UP) {
        nanosleep(&(struct timespec){0, LINK_TICK_MILLISECONDS * 1000000L}, NULL);
        silent_ticks = link->pulse == pulse ? silent_ticks + 1 : 0;
        pulse = link->pulse;
        if (silent_ticks >= TICKS_TO_DOUBT && kill(link->command, 0) != 0 && errno == ESRCH)
            return;
    }
}

static void set_state(LinkState state)
{
    __atomic_store_n(&leakwalk_attach_link.state, state, __ATOMIC_RELEASE);
}

/* A child has no thread of ours, and its wrappers only forward. It can be attached to in turn. */
static void become_idle(void)
{
    set_state(LINK_IDLE);
}

static void watch_forks(void)
{
    pthread_atfork(NULL, NULL, become_idle);
}

/* The wrappers are all in place for as long as it records, so that no free is missed. */
static LinkState record(void)
{
    if (!redirect_to_wrappers())
        return LINK_NOT_REDIRECTED;
    if (leakwalk_native_start(options) != 0)
        return LINK_NOT_STARTED;
    set_state(LINK_RECORDING);
    wait_for_end(&leakwalk_attach_link);
    set_state(LINK_STOPPING);
    return leakwalk_native_stop() == 0 ? LINK_DONE : LINK_NOT_WRITTEN;
}

static void *run(void *unused)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    sigset_t blocked;

    /* The inherited mask keeps the program's signals away. To set it again unblocks libc's own,
     * without which the program's setuid would wait for this thread for ever. */
    pthread_sigmask(SIG_SETMASK, NULL, &blocked);
    pthread_sigmask(SIG_SETMASK, &blocked, NULL);
    pthread_setname_np(pthread_self(), "leakwalk");
    pthread_once(&once, watch_forks);

    LinkState ending = record();

    redirect_undo();
    set_state(ending);
    return unused;
}

int leakwalk_attach_begin(const char *given, int command)
{
    Link *link = &leakwalk_attach_link;
    int state = __atomic_load_n(&link->state, __ATOMIC_ACQUIRE);
    pthread_t thread;

    if (link_is_busy(state) || !__sync_bool_compare_and_swap(&link->state, state, LINK_STARTING))
        return EBUSY;
    link->command = command;
    link->should_stop = false;
    memccpy(options, given, 0, sizeof options - 1);

    int error = pthread_create(&thread, NULL, run, NULL);

    if (error)
        become_idle();
    else
        pthread_detach(thread);
    return error;
}
