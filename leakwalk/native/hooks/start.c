/* Starts the recording, in a new program or a running one, and carries it over a fork. */
#include "core/base/text.h"
#include "native/code/loaded.h"
#include "native/counting/cells.h"
#include "native/hooks/endings.h"
#include "native/hooks/entry.h"
#include "native/hooks/signals.h"
#include "native/host/own_memory.h"
#include "native/host/target.h"
#include "native/options/options.h"
#include "native/roots/areas.h"
#include "native/roots/residence.h"
#include "native/roots/stacks.h"
#include "native/writing/clerk.h"
#include "native/writing/outputs.h"
#include "record/heap/marks.h"
#include "record/heap/recording.h"
#include "record/resources/mapped.h"
#include "record/resources/open_descriptors.h"
#include "record/resources/unjoined.h"

#include <errno.h>
#include <sys/time.h>

EXPORTED int leakwalk_native_start(const char *all_options);
EXPORTED int leakwalk_native_stop(void);
EXPORTED int leakwalk_native_snapshot(const char *file);
EXPORTED int leakwalk_native_mark(const char *name);

static __thread bool has_halted_for_fork __attribute__((tls_model("initial-exec")));

static void before_fork(void)
{
    if (!call_is_recorded())
        return;
    enter();
    if ((has_halted_for_fork = threads_halt()))
        own_memory_lock();
    else
        leave();
}

static void after_fork(void)
{
    if (has_halted_for_fork) {
        has_halted_for_fork = false;
        own_memory_unlock();
        threads_resume();
        leave();
    }
}

/* If the threads could not be halted, their locks may be held for ever. */
static void after_fork_in_child(void)
{
    ThreadStack *stack = range_from(&thread_stacks, (Addr)&this_thread);

    if (has_halted_for_fork)
        threads_keep_only_self();
    if (!has_halted_for_fork || options.attached_process) {
        saving_is_recording = false;
        after_fork();
        return;
    }
    if (stack && stack->range.first <= (Addr)&this_thread)
        stack->kernel_id = getpid();
    else
        first_thread_id = getpid();
    unjoined_forget(0, ~(Addr)0);
    saving_forked();
    after_fork();
    enter();
    clerk_start();
    leave();
}

static const char *read_command(void)
{
    static char text[4096];
    int file = open("/proc/self/cmdline", O_RDONLY | O_CLOEXEC);
    ssize_t length = read(file, text, sizeof text) - 1;

    close(file);
    for (ssize_t i = 0; i < length; i++)
        text[i] = text[i] ?: ' ';
    return text_intern_part(text, MAX(length, 0));
}

static void describe_run(void)
{
    struct timeval now;

    gettimeofday(&now, NULL);
    recording.run = (Run){TARGET_NAME,
                          read_command(),
                          options.as_typed,
                          options.time_unit,
                          .start = now.tv_sec * 1000000ULL + now.tv_usec,
                          .is_native = true,
                          .is_attached = options.attached_process,
                          .sample_bytes = options.sample_bytes};
    recording.probes.read_resident = residence_read;
    recording.probes.resources = (1 << RESOURCES) - (1 << RESOURCE_FIRST_OTHER);
}

static void read_options(void *all)
{
    options_read(all);
}

/* The allocator has set itself up by now, so its handlers for fork run inside ours. */
static bool start_recording(const char *all_options)
{
    static bool has_started_before;

    if (!has_started_before) {
        next.free(next.malloc(1));
        unwind_init();
        next.register_atfork(before_fork, after_fork, after_fork_in_child, NULL);
    }
    has_started_before = true;
    if (!threads_halt())
        return false;

    const char *refusal = host_attempt(read_options, (void *)all_options);
    if (refusal) {
        print(platform_log(), "Error: nothing is recorded. %s\n", refusal);
    } else {
        objects_refresh();
        counts_start(program_allocator.is_glibc ? sizeof(size_t) : 0);
        mapped_remove(1, ~(Addr)0);
        descriptors_note_close(0, ~0U);
        unjoined_forget(0, ~(Addr)0);
        range_remove(&thread_stacks, 0, ~(Addr)0, NULL, NULL);
        describe_run();
        first_thread_id = getpid();
        saving_start();
    }
    threads_resume();
    return !refusal;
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
    const char *all_options = environ && !has_tried ? getenv(OPTIONS_VARIABLE) : NULL;

    has_tried = environ != NULL;
    if (!all_options || !start_recording(all_options))
        return;
    first_thread_variables = (Addr)&this_thread;
    if (program_has_own_malloc())
        print(platform_log(), "Warning: the program has a malloc of its own, whose blocks --native "
                              "cannot see. Leave out --native.\n");
}

/* The program sees the environment that it was started in. The launcher has put our libraries first
 * in LD_PRELOAD, and a space before the user's value, if there was one. */
static void restore_environment(void)
{
    static const char preload[] = "LD_PRELOAD=";
    char **kept = environ;

    for (char **entry = environ; *entry; entry++) {
        bool is_preload = text_starts_with(*entry, preload);
        char *users = is_preload ? strchr(*entry, ' ') : NULL;

        if (users)
            memmove(*entry + strlen(preload), users + 1, strlen(users + 1) + 1);
        if (users || (!is_preload && !text_starts_with(*entry, OPTIONS_VARIABLE "=")))
            *kept++ = *entry;
    }
    while (*kept)
        *kept++ = NULL;
}

__attribute__((constructor)) static void start_in_new_program(void)
{
    int error = errno;

    on_exit(endings_after_handlers, NULL); /* Not from malloc, which atexit can be calling. */
    if (!getenv(OPTIONS_VARIABLE))
        return;
    next_ensure();
    enter();
    next_on_found();
    if (!options.traces_children)
        restore_environment();
    if (is_recording()) {
        signals_take(true);
        clerk_start();
    }
    leave();
    errno = error;
}

/* Our handlers for fork must be the first, so that they take our locks after the program's. */
EXPORTED int register_atfork(Hook prepare, Hook parent, Hook child, void *object)
{
    return NEXT(register_atfork)(prepare, parent, child, object);
}

int leakwalk_native_start(const char *all_options)
{
    next_ensure();
    if (is_recording())
        return 1;
    enter();

    bool has_started = start_recording(all_options);
    if (has_started) {
        signals_take(false);
        clerk_start();
    }
    leave();
    return !has_started;
}

int leakwalk_native_stop(void)
{
    enter();
    signals_give_back();
    clerk_stop();

    int outcome = saving_write_last(NULL);
    if (threads_halt()) {
        cells_clear();
        threads_resume();
    }
    leave();
    return outcome & OUTCOME_NOT_WRITTEN;
}

int leakwalk_native_snapshot(const char *file)
{
    if (!call_is_recorded() || !saving_is_for_this_process())
        return 0;
    enter();

    bool is_written = file ? saving_write_snapshot(file) : saving_write_numbered(true);
    leave();
    return is_written;
}

int leakwalk_native_mark(const char *name)
{
    bool is_set = false;

    if (!call_is_recorded())
        return 0;
    enter();
    if (threads_halt()) {
        counts_tick();
        is_set = mark_set(name ?: "default");
        threads_resume();
    }
    leave();
    return is_set;
}
