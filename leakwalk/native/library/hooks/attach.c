#include "native/library/hooks/attach.h"

#include <pthread.h>

#include "native/library/hooks/redirect.h"
#include "native/library/hooks/start.h"
#include "native/shared/system_calls.h"

EXPORTED const SessionPlaces leakwalk_session_places = {&session_page.state, &counters};

static uint32_t is_redirecting;

/* A child would inherit the loader's lock, which we hold, and half of our changes. The wait is
 * bounded, since the thread that forks may have a lock that we need. */
static void before_fork(void)
{
    for (unsigned naps = 0; naps < 10 && __atomic_load_n(&is_redirecting, __ATOMIC_ACQUIRE); naps++)
        futex_wait(&is_redirecting, true, PULSE_MS);
}

static void end_redirecting(void)
{
    __atomic_store_n(&is_redirecting, false, __ATOMIC_RELEASE);
}

static bool redirect_once(const struct link_map *operators)
{
    static bool is_done;

    if (is_done)
        return true;
    __atomic_store_n(&is_redirecting, true, __ATOMIC_SEQ_CST);
    pthread_atfork(before_fork, NULL, end_redirecting);
    redirect_find_originals(operators);
    next_ensure();
    is_done = redirect_to_wrappers();
    end_redirecting();
    futex_wake(&is_redirecting);
    return is_done;
}

EXPORTED int leakwalk_attach(Attachment *attachment)
{
    if (strcmp(attachment->version, PACKAGE_VERSION) != 0)
        return EPROTO;
    if (!redirect_once((const struct link_map *)attachment->operators))
        return EACCES;
    if (attachment->takes_over && session_state() != SESSION_NONE)
        __atomic_fetch_or(&counters->wants, WANTS_STOP, __ATOMIC_SEQ_CST);

    int descriptor = start_attached(&attachment->settings);

    if (descriptor < 0)
        return -descriptor;
    attachment->descriptor = descriptor;
    SYSTEM_CALL(close, descriptor);
    return 0;
}
