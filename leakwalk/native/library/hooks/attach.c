#include "native/library/hooks/attach.h"
#include "native/library/counting/generated_code.h"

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

/* Gives 0, or an errno. */
static int redirect(const struct link_map *operators)
{
    __atomic_store_n(&is_redirecting, true, __ATOMIC_SEQ_CST);
    pthread_atfork(before_fork, NULL, end_redirecting);
    redirect_find_originals(operators);
    next_ensure();

    int error = !redirect_original("malloc") ? ENOSYS : redirect_to_wrappers() ? 0 : EACCES;

    end_redirecting();
    futex_wake(&is_redirecting);
    return error;
}

EXPORTED int leakwalk_attach(Attachment *attachment)
{
    static bool is_redirected;

    if (strcmp(attachment->version, PACKAGE_VERSION) != 0)
        return EPROTO;

    int error = is_redirected ? 0 : redirect((const struct link_map *)attachment->operators);

    if (error)
        return error;
    is_redirected = true;
    if (attachment->takes_over && session_state() != SESSION_NONE)
        __atomic_fetch_or(&counters->wants, WANTS_STOP, __ATOMIC_SEQ_CST);

    int descriptor = start_attached(&attachment->settings, attachment->is_only_thread);

    if (descriptor < 0)
        return -descriptor;
    generated_code_note_open(NULL);
    attachment->descriptor = descriptor;
    SYSTEM_CALL(close, descriptor);
    return 0;
}
