#include "native/inspect/inspect.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "core/answers/groups.h"
#include "core/base/progress.h"
#include "core/options/command_line.h"
#include "native/inspect/accounting.h"
#include "native/inspect/copying.h"
#include "native/inspect/core_file.h"
#include "native/inspect/core_memory.h"
#include "native/inspect/doubts.h"
#include "native/inspect/other_allocators.h"
#include "native/inspect/results.h"
#include "native/inspect/scanning.h"
#include "native/inspect/stopping.h"
#include "native/observer/base/host.h"
#include "native/observer/heaps/allocators.h"
#include "native/observer/reading/objects.h"
#include "native/observer/walking/memory.h"

enum { MOST_ATTEMPTS = 6 };

typedef struct {
    const char *program; /* Or NULL. */
    Subject subject;
    Inspection inspection;
    Heaps *heaps;
    Array *stacks;
    Arena arena;
    Graph *graph;
    unsigned attempts, damaged_attempts;
    const char *failure;
    int status;
} Work;

static const char *const own_options[] = {"--inspect",  "--core",       "--sysroot", "--debug-dir",
                                          "--contents", "--long-pause", NULL};

void inspect_refuse_its_options(void)
{
    for (const char *const *name = own_options; *name; name++) {
        if (option_was_given(*name))
            platform_refuse_option(*name, "That needs --inspect.");
    }
}

static void check_options(char **arguments)
{
    static const char *const shared[] = {"--pid", "--profile-file", "--report-program",
                                         "--source-lines", NULL};
    const char *folders[] = {options.sysroot, options.debug_folder};
    struct stat status;

    for (const Option *option = option_table; option < option_table + option_count; option++) {
        if (option->name && option_was_given(option->name) &&
            text_index_among(option->name, own_options) < 0 &&
            text_index_among(option->name, shared) < 0)
            platform_refuse_option(option->name, "That has no meaning with --inspect.");
    }
    for (unsigned i = 0; i < COUNT_OF(folders); i++) {
        if (folders[i] && (stat(folders[i], &status) != 0 || !S_ISDIR(status.st_mode)))
            platform_refuse_option(folders[i], "There is no such folder.");
    }
    if (!options.attached_process == !options.core_file ||
        (*arguments && (arguments[1] || !options.core_file)))
        fail(1, "give --inspect either --pid=PID, or --core=FILE and perhaps its program");
}

static void add_caveat(Work *work, const char *sentence)
{
    array_add(work->inspection.caveats, &(const char *){text_escaped(sentence, "")});
}

static void note_unusable_files(Work *work)
{
    Array *paths = core_memory_unusable_files();
    size_t count = array_size(paths);

    if (count)
        add_caveat(work, text_format("%s%s is not here, or is of another build, so its names and "
                                     "classes are missing. Give the program, or --sysroot.",
                                     *ARRAY_AT(const char *, paths, 0),
                                     count > 1 ? text_brief(", like %zu more,", count - 1) : ""));
    else if (!all_objects.count && !work->subject.missing_bytes)
        add_caveat(work, "The core does not say which files were mapped, so names and classes are "
                         "missing. Give the program after the options.");
    array_delete(paths);
}

static void make_graph(Work *work)
{
    const Heaps *heaps = work->heaps;

    if (heaps->damage && work->subject.missing_bytes)
        platform_abandon_walk(
            text_format("it is cut short by %s, and the rest does not check out: %s",
                        text_rounded(work->subject.missing_bytes), heaps->damage));
    if (heaps->damage)
        platform_abandon_walk(
            text_format("its heap does not check out: %s. %s", heaps->damage,
                        work->subject.has_moved
                            ? "A thread could not be stopped without harm, and may have changed it"
                            : "It is corrupt, or a thread was half way through changing it"));
    other_allocators_check(&work->subject, heaps, work->inspection.caveats);
    work->graph = scanning_make_graph(&work->subject, &work->arena, &work->stacks);
}

/* A thread may have been stopped inside malloc. A doubt still leaves an answer, so it is accepted
 * sooner. */
static bool needs_another_attempt(Work *work)
{
    if (!work->subject.was_busy)
        return false;
    if (work->heaps->damage)
        return ++work->damaged_attempts < MOST_ATTEMPTS;
    return work->heaps->doubt && work->attempts < MOST_ATTEMPTS;
}

static void read_heaps_and_make_graph(void *data)
{
    Work *work = data;

    work->heaps = scanning_read_heaps(&work->subject);
    if (needs_another_attempt(work))
        stopping_avoid_latest_places();
    else
        make_graph(work);
}

/* A walk cannot be abandoned from one thread into another. */
static void attempt_in_pause(void *data)
{
    ((Work *)data)->failure = host_attempt(read_heaps_and_make_graph, data);
}

static void read_in_long_pause(Work *work)
{
    enum { WATCH_MS = 200 };

    work->subject.most_bytes = 2 * copying_bytes();
    stopping_watch(&work->subject, WATCH_MS);
    stopping_run(&work->subject, attempt_in_pause, work);
    if (work->failure)
        platform_abandon_walk(work->failure);
}

static void read_process(Work *work)
{
    while (!work->graph) {
        work->attempts++;
        if (options.pauses_long)
            read_in_long_pause(work);
        else if (copying_take(&work->subject, work->attempts >= MOST_ATTEMPTS))
            read_heaps_and_make_graph(work);
    }
}

static void explain(Work *work, const char *path)
{
    const Subject *subject = &work->subject;
    Inspection *inspection = &work->inspection;
    Profile profile = {.run = {subject->target, subject->command, "--inspect", TIME_MILLISECONDS,
                               subject->pid, .inspection = inspection}};

    inspection->is_of_core = options.core_file;
    inspection->allocators = allocators_names(work->heaps);
    work->graph->rounding = inspection->rounding =
        work->heaps->allocators & FOUND_JEMALLOC ? ROUNDING_TO_CLASSES : ROUNDING_TO_CHUNKS;
    doubts_apply(subject, work->heaps, work->graph, inspection->caveats);
    groups_assign(work->graph, objects_define(SYMBOL_OF_LIBSTDCXX));
    profile.measures[MEASURE_PINNED] =
        accounting_take(work->heaps, work->stacks, work->graph, inspection->resident);
    if (proc_is_gone())
        add_caveat(work, "The process ended as it was read, so its resident size is not known.");
    work->status = results_give(&profile, work->graph, path, work->program);
}

static void inspect_subject(void *data)
{
    Work *work = data;

    work->subject = options.core_file ? core_file_open(options.core_file, work->program)
                                      : stopping_open(options.attached_process);

    const char *path = results_choose_path(work->subject.pid);

    log_name_process(work->subject.pid);
    if (options.core_file) {
        read_heaps_and_make_graph(work);
        note_unusable_files(work);
    } else {
        read_process(work);
    }
    explain(work, path);
}

/* If memory runs out, the kernel should end leakwalk, and not the process. */
static void offer_to_be_killed(void)
{
    int file = open("/proc/self/oom_score_adj", O_WRONLY | O_CLOEXEC);

    if (file >= 0) {
        write_whole(file, "1000", 4);
        close(file);
    }
}

int inspect(char **arguments)
{
    static Work work;

    check_options(arguments);
    work = (Work){*arguments, .inspection.caveats = NEW_ARRAY(const char *)};
    host_allow_descriptors();
    offer_to_be_killed();
    progress_start(platform_log());

    const char *failure = host_attempt(inspect_subject, &work);

    if (failure)
        fail(1, "cannot inspect %s: %s",
             options.core_file ?: text_format("process %d", options.attached_process), failure);
    return work.status;
}
