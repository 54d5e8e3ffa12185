#include "native/library/hooks/start.h"

#include <dlfcn.h>
#include <link.h>
#include <pthread.h>

#include "native/library/base/own_memory.h"
#include "native/library/counting/allocator_ranges.h"
#include "native/library/counting/objects.h"
#include "native/library/counting/sampling.h"
#include "native/library/hooks/endings.h"
#include "native/library/hooks/entry.h"
#include "native/library/hooks/environment.h"
#include "native/library/hooks/interpreter.h"
#include "native/library/hooks/requests.h"
#include "native/library/hooks/signals.h"
#include "native/library/hooks/threading.h"
#include "native/shared/system_calls.h"

EXPORTED int leakwalk_native_snapshot(const char *file);
EXPORTED int leakwalk_native_mark(const char *name);

static bool is_attached;
static char command[4096];
static size_t command_length;

static bool begin_counting(void)
{
    extern void *present_break __asm__("__curbrk") __attribute__((visibility("default")));

    counters->allocator = (Span64){program_allocator.start, program_allocator.end};
    counters->allocator_is_glibc = program_allocator.is_glibc;
    counters->break_address = (Addr)&present_break;
    counters->first_break = program_allocator.first_break;
    counters->start_frames = start_frames;
    allocator_ranges_publish(&counters->allocator_ranges);
    journal_start();
    if (!counts_begin() || (counters->troubles & TROUBLE_JOURNAL_FULL)) {
        session_note_trouble(TROUBLE_JOURNAL_FULL);
        session_set_state(SESSION_NONE);
        return false;
    }
    threading_describe_self();
    journal_add(JOURNAL_COMMAND, NULL, 0, command, command_length);
    __atomic_store_n(&counters->is_counting, true, __ATOMIC_RELEASE);
    session_set_state(SESSION_COUNTING);
    return true;
}

/* Its first thread is its only one, unless the C library has made another for itself. */
bool begin_counting_in_child(void)
{
    if (!session_is_for_this_process() ||
        !__atomic_compare_exchange_n(&session_page.state, &(SessionState){SESSION_FORKED},
                                     SESSION_NONE, false, __ATOMIC_ACQ_REL, __ATOMIC_ACQUIRE))
        return false;
    enter();

    bool has_begun = begin_counting();

    this_thread.is_inside = false;
    return has_begun;
}

/* The kernel may have cleared the state by the time that the child looks. */
static __thread int recorded_parent;

static void before_fork(void)
{
    recorded_parent = session_state() != SESSION_NONE ? getpid() : 0;
}

static void in_child_of_fork(void)
{
    CountersHeader *parents = counters;

    session_set_state(SESSION_NONE);
    own_memory_forked();
    allocator_ranges_forked();
    threading_forked();
    if (this_thread.is_inside) /* In a signal handler, which may go back there. */
        return;
    threads_start_session(true, true);
    if (!recorded_parent || is_attached)
        return;
    endings_expect_verdict(!threading_has_been_used());

    int descriptor = session_open();

    if (descriptor >= 0 && session_announce(descriptor, recorded_parent))
        session_set_state(SESSION_FORKED);
    else
        __atomic_fetch_or(&parents->troubles, TROUBLE_LOST_CHILD, __ATOMIC_RELAXED);
    if (descriptor >= 0) {
        SYSTEM_CALL(close, descriptor);
        session_unmap_earlier();
    }
}

ORIGINAL(__register_atfork);

/* Ours is the first handler to be registered, and so the first to run in the child. */
EXPORTED long register_atfork(WORDS) __asm__("__register_atfork");
long register_atfork(WORDS)
{
    return word_function_of(&original___register_atfork)(PASS_WORDS);
}

/* Gives the descriptor of the counters, or an errno negated. */
static int start_session(bool is_only_thread)
{
    static bool has_started_before;

    if (!has_started_before) {
        next.free(next.malloc(1)); /* So that the allocator maps its first memory now. */
        unwind_init();
        register_atfork((long)before_fork, 0, (long)in_child_of_fork, 0, 0, 0);
    }
    has_started_before = true;

    int descriptor = session_open();

    if (descriptor < 0)
        return descriptor;
    cells_init(program_allocator.is_glibc ? sizeof(size_t) : 0, settings.sample_bytes);
    threads_start_session(false, is_only_thread);
    if (begin_counting())
        return descriptor;
    SYSTEM_CALL(close, descriptor);
    return -ENOMEM;
}

static bool read_settings(const char *digits)
{
    uint8_t *bytes = (uint8_t *)&settings;

    if (!digits || strlen(digits) != 2 * sizeof settings)
        return false;
    for (size_t i = 0; i < 2 * sizeof settings; i++)
        bytes[i / 2] =
            bytes[i / 2] << 4 | (digits[i] <= '9' ? digits[i] - '0' : digits[i] - 'a' + 10);
    return true;
}

/* A program that only takes malloc's address has an undefined symbol at a stub of its own. */
static bool program_has_own_malloc(void)
{
    void *found = dlsym(RTLD_DEFAULT, "malloc");
    const ElfW(Sym) *symbol = NULL;
    Dl_info place;

    return !is_own_code((Addr)found) && dladdr1(found, &place, (void **)&symbol, RTLD_DL_SYMENT) &&
           symbol && symbol->st_shndx != SHN_UNDEF;
}

/* Other libraries' constructors can allocate before ours has run. */
void next_on_found(void)
{
    static bool has_tried;
    const char *digits = environ && !has_tried ? getenv(SETTINGS_VARIABLE) : NULL;

    has_tried = environ != NULL;
    if (!read_settings(digits))
        return;
    endings_expect_verdict(true);

    int descriptor = start_session(!threading_has_been_used());

    if (descriptor < 0)
        return;
    if (program_has_own_malloc())
        session_note_trouble(TROUBLE_OWN_MALLOC);
    if (!program_allocator.is_glibc &&
        is_in_allocator((Addr)dlsym(RTLD_DEFAULT, sizeof(size_t) == 8 ? "_Znwm" : "_Znwj")))
        session_note_trouble(TROUBLE_OWN_NEW);
    if (!session_announce(descriptor, 0))
        session_set_state(SESSION_NONE);
    SYSTEM_CALL(close, descriptor);
}

/* The process may be gone before the observer can look. */
static void note_command(char **arguments)
{
    for (; *arguments && command_length < sizeof command; arguments++) {
        size_t length = strnlen(*arguments, sizeof command - command_length - 1);

        memcpy(command + command_length, *arguments, length);
        command_length += length;
        if (arguments[1])
            command[command_length++] = ' ';
    }
    recorder_lock();
    journal_add(JOURNAL_COMMAND, NULL, 0, command, command_length);
    recorder_unlock();
}

/* glibc gives a constructor the arguments of main. */
__attribute__((constructor)) static void start_in_new_program(int count, char **arguments)
{
    int error = errno;

    (void)count;
    endings_watch(); /* Not from malloc, which atexit can be calling. */
    if (!getenv(SETTINGS_VARIABLE))
        return;
    next_ensure();
    enter();
    next_on_found();
    if (!settings.traces_children)
        environment_restore();
    if (session_state() == SESSION_COUNTING) {
        note_command(arguments);
        interpreter_look(false);
        signals_take(false);
        request(REQUEST_START, NULL); /* The program may soon forbid others to open its memory. */
    }
    this_thread.is_inside = false;
    errno = error;
}

int start_attached(const Settings *given, bool is_only_thread)
{
    next_ensure();
    if (session_state() != SESSION_NONE && !(counters->wants & WANTS_STOP))
        return -EBUSY;
    enter();
    session_set_state(SESSION_NONE);
    session_unmap_earlier();
    cells_clear();
    memset(sampling_filter, 0, given->sample_bytes ? sizeof sampling_filter : 0);
    settings = *given;
    is_attached = true;

    int descriptor = start_session(is_only_thread);

    if (descriptor >= 0) {
        recorder_lock();
        threads_note_unloading();
        recorder_unlock();
        interpreter_look(true);
        endings_expect_verdict(false);
        signals_take(true);
    }
    this_thread.is_inside = false;
    return descriptor;
}

static int ask_for_program(RequestKind kind, const char *text)
{
    if (!call_is_recorded() || !session_is_for_this_process())
        return 0;
    enter();

    int answer = request(kind, text);

    leave();
    return answer == 1;
}

int leakwalk_native_snapshot(const char *file)
{
    return ask_for_program(file ? REQUEST_SNAPSHOT : REQUEST_WRITE, file);
}

int leakwalk_native_mark(const char *name)
{
    return ask_for_program(REQUEST_MARK, name ?: "default");
}
