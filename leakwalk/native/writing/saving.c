#include "native/writing/saving.h"

#include "core/base/text.h"
#include "native/counting/counts.h"
#include "native/options/options.h"
#include "native/writing/copy.h"
#include "native/writing/outputs.h"
#include "record/heap/all_ledgers.h"
#include "record/heap/epochs.h"
#include "record/heap/heap.h"
#include "record/heap/recording.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

bool saving_is_recording;

/* A descriptor of ours among the program's, which may close it and use the number again. */
typedef struct {
    int number;
    ULong inode;
} Held;

static struct {
    pthread_mutex_t lock;
    int process, idle_thread;
    int copy;    /* The one at work, or 0. */
    int outcome; /* Of the one before. */
    unsigned numbered;
    ULong changes_saved;
    struct {
        int thread;
        Addr sp;
        Held log, scratch;
        WalkNote walk;
    } exit_call;
} saving = {.lock = PTHREAD_MUTEX_INITIALIZER};

typedef struct {
    int error, cancelling;
} Turn;

static Turn take_turn(void)
{
    Turn turn = {errno, 0};

    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &turn.cancelling);
    this_thread.is_saving = true;
    pthread_mutex_lock(&saving.lock);
    return turn;
}

static void end_turn(Turn turn)
{
    pthread_mutex_unlock(&saving.lock);
    this_thread.is_saving = false;
    pthread_setcancelstate(turn.cancelling, NULL);
    errno = turn.error;
}

static ULong all_changes(void)
{
    ULong changes = 0;

    for (Resource resource = 0; resource < RESOURCES; resource++)
        changes += ledger_of(resource)->changes;
    return changes;
}

bool saving_is_for_this_process(void)
{
    return getpid() == saving.process;
}

void saving_start(void)
{
    recording.run.pid = saving.process = getpid();
    saving.copy = saving.outcome = saving.idle_thread = 0;
    saving.numbered = 0;
    saving.changes_saved = ~0ULL;
    memset(&saving.exit_call, 0, sizeof saving.exit_call);
    __atomic_store_n(&saving_is_recording, true, __ATOMIC_RELAXED);
}

/* A child that only runs another program has nothing to add to its parent's profile. */
void saving_forked(void)
{
    pthread_mutex_init(&saving.lock, NULL);
    saving_start();
    saving.changes_saved = all_changes();
}

void saving_set_idle_thread(int kernel_id)
{
    __atomic_store_n(&saving.idle_thread, kernel_id, __ATOMIC_RELAXED);
}

static Held hold(int descriptor)
{
    enum { OUT_OF_THE_WAY = 200 };
    int number = fcntl(descriptor, F_DUPFD_CLOEXEC, OUT_OF_THE_WAY);
    struct stat64 status;

    return fstat64(number, &status) == 0 ? (Held){number, status.st_ino} : (Held){0};
}

static int number_of(Held held, int otherwise)
{
    struct stat64 status;

    return held.number && fstat64(held.number, &status) == 0 && status.st_ino == held.inode
               ? held.number
               : otherwise;
}

/* False if it still runs. */
static bool finish_copy(bool waits)
{
    int outcome = saving.copy ? copy_finish(saving.copy, waits) : saving.outcome;

    if (outcome == COPY_RUNNING)
        return false;
    if (outcome == COPY_FAILED && saving.copy)
        print(platform_log(), "Error: the process that writes the profile did not finish.\n");
    saving.outcome = outcome == COPY_FAILED ? OUTCOME_NOT_WRITTEN : outcome;
    saving.copy = 0;
    return true;
}

static bool halt(void)
{
    if (threads_halt()) {
        if (threads_are_all_counted()) {
            counts_tick();
            return true;
        }
        threads_resume();
    }
    print(platform_log(), "Error: no profile is written, since a thread was stuck in malloc.\n");
    saving.outcome = OUTCOME_NOT_WRITTEN;
    return false;
}

/* Resumes the threads. */
static void start_copy(int (*work)(void *occasion), Occasion occasion, bool walks)
{
    bool is_exiting = saving.exit_call.thread == syscall(SYS_gettid);

    occasion.process = saving.process;
    occasion.log = number_of(saving.exit_call.log, STDERR_FILENO);
    occasion.scratch = number_of(saving.exit_call.scratch, -1);
    saving.copy = copy_start((CopyJob){work, &occasion, walks, is_exiting ? saving.exit_call.sp : 0,
                                       __atomic_load_n(&saving.idle_thread, __ATOMIC_RELAXED)});
    saving.outcome = saving.copy < 0 ? OUTCOME_NOT_WRITTEN : 0;
    if (saving.copy < 0 && !occasion.hides_errors)
        print(platform_log(), "Error: no profile is written, since the process cannot fork: %s.\n",
              strerror(errno));
    saving.copy = MAX(saving.copy, 0);
    threads_resume();
}

static void write_present(Occasion occasion, bool only_if_changed)
{
    bool walks = options.profile_file && options_want_walks();

    if (!is_recording() || !halt())
        return;
    if (only_if_changed && all_changes() == saving.changes_saved && !saving.outcome) {
        threads_resume();
        return;
    }
    if (only_if_changed)
        saving.changes_saved = all_changes();
    occasion.next_epoch = walks ? epoch_begin() : 0;
    start_copy(outputs_write_present, occasion, walks);
}

void saving_write_routine(void)
{
    Turn turn = take_turn();

    if (!saving.exit_call.thread && finish_copy(false))
        write_present((Occasion){.is_routine = true, .hides_errors = saving.outcome}, true);
    end_turn(turn);
}

bool saving_write_numbered(bool waits)
{
    Turn turn = take_turn();
    Occasion occasion = {0};

    finish_copy(true);
    snprintf(occasion.suffix, sizeof occasion.suffix, ".%u", ++saving.numbered);
    write_present(occasion, false);
    finish_copy(waits);

    bool is_written = !saving.outcome;
    end_turn(turn);
    return is_written;
}

bool saving_write_snapshot(const char *path)
{
    Turn turn = take_turn();

    finish_copy(true);
    if (halt())
        start_copy(outputs_write_snapshot, (Occasion){.path = path, .is_routine = true}, false);
    finish_copy(true);

    bool is_written = !saving.outcome;
    end_turn(turn);
    return is_written;
}

/* A traced program keeps the process's number, and so will write the same names. */
void saving_before_exec(void)
{
    Turn turn = take_turn();

    finish_copy(true);
    write_present(options.traces_children ? (Occasion){.suffix = ".before-exec"} : (Occasion){0},
                  true);
    finish_copy(true);
    end_turn(turn);
}

static bool wants_graph_before_destructors(void)
{
    bool is_wanted = options.profile_file || options.why_sites;

    for (unsigned id = 0; !options.is_quiet && id < all_objects.count; id++)
        is_wanted |= text_matches(text_file_name(object_by_id(id)->path), "lib*c++.so*");
    return is_wanted && options_want_walks();
}

static void keep_graph(void)
{
    int scratch = wants_graph_before_destructors() ? memfd_create("leakwalk", MFD_CLOEXEC) : -1;

    saving.exit_call.scratch = hold(scratch);
    close(scratch);
    if (!saving.exit_call.scratch.number) {
        threads_resume();
        return;
    }
    WalkNote walk = {"as the program ends", heap_ledger.live.heap,
                     .time = clock_now(&recording.clock)};
    start_copy(outputs_keep_graph, (Occasion){0}, true);
    finish_copy(true);
    if (!saving.outcome)
        saving.exit_call.walk = walk;
}

void saving_note_exit_call(Addr sp)
{
    Turn turn = take_turn();

    if (is_recording() && !saving.exit_call.thread) {
        saving.exit_call.thread = (int)syscall(SYS_gettid);
        saving.exit_call.sp = sp;
        saving.exit_call.log = hold(STDERR_FILENO);
        finish_copy(true);
        if (halt())
            keep_graph();
    }
    end_turn(turn);
}

int saving_write_last(void (*free_libraries)(void))
{
    Turn turn = take_turn();
    Occasion occasion = {.next_epoch = ~(Epoch)0, .kept = saving.exit_call.walk};
    int outcome = 0;

    finish_copy(true);
    if (is_recording() && halt()) {
        __atomic_store_n(&saving_is_recording, false, __ATOMIC_RELAXED);
        /* The graph for chains must have the libraries' blocks. */
        if (options_want_walks() && (occasion.kept.moment || !wants_graph_before_destructors()))
            occasion.free_libraries = free_libraries;
        start_copy(outputs_write_last, occasion, options_want_walks());
        finish_copy(true);
        outcome = saving.outcome;
    }
    end_turn(turn);
    return outcome;
}
