#include "native/library/hooks/requests.h"

#include "native/library/hooks/pauses.h"
#include "native/shared/system_calls.h"

static __thread bool is_asking;

static bool change_state(RequestState from, RequestState to)
{
    uint32_t *state = &counters->request_state;
    Silence silence = {0};

    for (uint32_t seen = from;
         !__atomic_compare_exchange_n(state, &seen, to, false, __ATOMIC_ACQ_REL, __ATOMIC_ACQUIRE);
         seen = from) {
        if (observer_is_silent(&silence) || session_state() == SESSION_NONE)
            return false;
        futex_wait(state, seen, PULSE_MS);
    }
    return true;
}

static void set_state(RequestState state)
{
    __atomic_store_n(&counters->request_state, state, __ATOMIC_RELEASE);
    futex_wake(&counters->request_state);
}

static int exchange(RequestKind kind, const char *text)
{
    size_t length = text ? strnlen(text, REQUEST_TEXT_BYTES - 1) : 0;

    if (!change_state(REQUEST_IDLE, REQUEST_BEING_MADE))
        return NO_ANSWER;
    counters->request_kind = kind;
    memcpy(counters->request_text, text ?: "", length);
    counters->request_text[length] = '\0';
    set_state(REQUEST_MADE);
    if (!change_state(REQUEST_ANSWERED, REQUEST_BEING_MADE))
        return NO_ANSWER;

    int answer = counters->answer != 0;

    set_state(REQUEST_IDLE);
    return answer;
}

int request(RequestKind kind, const char *text)
{
    if (is_asking || session_state() != SESSION_COUNTING)
        return NO_ANSWER;
    SPILL_REGISTERS();
    is_asking = true;
    if (!recorder_lock_is_ours())
        thread_self();

    Addr outer_sp = wait_begin(stack_pointer_below());
    int answer = exchange(kind, text);

    if (answer == NO_ANSWER)
        session_set_state(SESSION_NONE);
    wait_end(outer_sp);
    is_asking = false;
    return answer;
}
