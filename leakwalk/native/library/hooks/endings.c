#include "native/library/hooks/endings.h"

#include "native/library/hooks/entry.h"
#include "native/library/hooks/requests.h"
#include "native/shared/system_calls.h"

typedef int (*Main)(int count, char **arguments, char **environment);

enum { RUNNING, ENDING, ENDED };

static Main programs_main;
Span64 start_frames;

static struct {
    int process; /* Whose verdict is expected. */
    uint32_t stage;
    int thread; /* That is ending it. */
    int status;
    bool may_free, fails;
} ending;

void endings_expect_verdict(bool may_free)
{
    ending = (typeof(ending)){.process = getpid(), .may_free = may_free};
}

/* Not in a child of vfork. A child of fork that has put its counting off begins it now. */
static bool can_ask(void)
{
    return session_state() != SESSION_NONE && session_is_for_this_process() &&
           (session_state() == SESSION_COUNTING || call_is_recorded());
}

static void free_libraries(void)
{
    extern void free_cxx(void) __asm__("_ZN9__gnu_cxx9__freeresEv")
        __attribute__((weak, visibility("default")));
    extern void free_libc(void) __asm__("__libc_freeres")
        __attribute__((weak, visibility("default")));

    this_thread.frees_quietly = true;
    this_thread.is_inside = false;
    if (free_cxx)
        free_cxx();
    if (free_libc)
        free_libc();
    this_thread.frees_quietly = false;
}

/* A leak check that was not made does not pass. */
static void ask_for_verdict(void)
{
    enter();
    ending.fails = request(REQUEST_FINISH, NULL) != 0 && settings.checks_leaks;
    session_set_state(SESSION_NONE);
    __atomic_store_n(&ending.stage, ENDED, __ATOMIC_RELEASE);
    futex_wake(&ending.stage);
}

static int status_after_verdict(int status)
{
    return ending.fails && settings.error_status ? (int)settings.error_status : status;
}

/* Another thread that wants to end the process meanwhile waits for the first. */
static __attribute__((noinline)) void wait_for_verdict(void)
{
    SPILL_REGISTERS();

    Addr outer_sp = wait_begin(stack_pointer_below());

    while (__atomic_load_n(&ending.stage, __ATOMIC_ACQUIRE) == ENDING)
        futex_wait(&ending.stage, ENDING, PULSE_MS);
    wait_end(outer_sp);
}

static int finish(int status, bool may_free)
{
    bool was_inside = this_thread.is_inside;
    int thread = (int)SYSTEM_CALL(gettid);

    if (ending.process != getpid())
        return status;
    if (__atomic_compare_exchange_n(&ending.stage, &(uint32_t){RUNNING}, ENDING, false,
                                    __ATOMIC_ACQ_REL, __ATOMIC_ACQUIRE)) {
        ending.thread = thread;
        ending.status = status;
        can_ask();
        enter();
        if (request(REQUEST_END_PROFILE, NULL) == 1 && may_free && !was_inside)
            free_libraries();
        ask_for_verdict();
    } else if (ending.thread != thread) {
        wait_for_verdict();
    }
    this_thread.is_inside = was_inside;
    return status_after_verdict(status);
}

int endings_finish(int status)
{
    return finish(status, false);
}

void endings_survive_fault(void)
{
    if (this_thread.frees_quietly) {
        ask_for_verdict();
        SYSTEM_CALL(exit_group, status_after_verdict(ending.status));
    }
}

ORIGINAL(exit);

/* glibc lets a handler call exit again, and goes on from there with the new status. */
static void after_handlers(int status, void *unused)
{
    int wanted = finish(status, settings.wants_walks && ending.may_free);

    (void)unused;
    if (wanted != status)
        ORIGINAL_OF(exit)(wanted);
}

static void after_quick_handlers(void)
{
    if (endings_finish(-1) != -1)
        SYSTEM_CALL(exit_group, settings.error_status);
}

void endings_watch(void)
{
    on_exit(after_handlers, NULL);
    at_quick_exit(after_quick_handlers);
}

static __attribute__((noinline)) void note_exit_call(Addr sp)
{
    if (this_thread.is_inside || !settings.wants_walks || !can_ask())
        return;
    enter();

    Thread *thread = thread_self();

    if (thread && !thread->counts->status.exit_sp) {
        thread->counts->status.exit_sp = sp;
        request(REQUEST_EXIT_CALL, NULL);
    }
    leave();
}

/* Its frame stays, with the callers' registers in it. Deeper ones would expose whatever earlier
 * calls left on the stack. */
static inline __attribute__((always_inline, noreturn)) void exit_from_here(int status)
{
    note_exit_call(stack_pointer_below());
    ORIGINAL_OF(exit)(status);
    __builtin_unreachable();
}

EXPORTED void exit(int status)
{
    SPILL_REGISTERS();
    exit_from_here(status);
}

static int run_main(int count, char **arguments, char **environment)
{
    start_frames.start = stack_pointer_below();
    if (session_state() == SESSION_COUNTING)
        counters->start_frames = start_frames;
    exit_from_here(programs_main(count, arguments, environment));
}

ORIGINAL(__libc_start_main);

EXPORTED long start_main(Main main, WORDS) __asm__("__libc_start_main");
long start_main(Main main, WORDS)
{
    typeof(start_main) *original = original_of(&original___libc_start_main);

    programs_main = main;
    start_frames = (Span64){(Addr)__builtin_dwarf_cfa(), (Addr)__builtin_dwarf_cfa()};
    return original(run_main, PASS_WORDS);
}

WRAP(_exit, original(endings_finish((int)a), b, c, d, e, f))
WRAP(_Exit, original(endings_finish((int)a), b, c, d, e, f))
