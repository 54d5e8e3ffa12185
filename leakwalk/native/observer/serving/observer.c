#include "native/observer/serving/observer.h"

#include "core/model/pools.h"
#include "core/options/command_line.h"
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/signalfd.h>
#include <sys/stat.h>
#include <sys/time.h>

#include "core/base/text.h"
#include "core/options/options.h"
#include "native/observer/base/host.h"
#include "native/observer/process/available_memory.h"
#include "native/observer/process/proc.h"
#include "native/observer/process/regions.h"
#include "native/observer/reading/amounts.h"
#include "native/observer/reading/generated_code.h"
#include "native/observer/reading/journal_reader.h"
#include "native/observer/reading/names.h"
#include "native/observer/reading/objects.h"
#include "native/observer/serving/doorbell.h"
#include "native/observer/serving/questions.h"
#include "native/observer/serving/requests.h"
#include "native/observer/walking/pause.h"
#include "native/observer/walking/picture.h"
#include "native/observer/walking/residence.h"
#include "native/observer/walking/scanner.h"
#include "native/observer/walking/side_walks.h"
#include "native/shared/system_calls.h"
#include "native/shared/target.h"
#include "record/heap/heap.h"
#include "record/heap/recording.h"
#include "record/resources/open_descriptors.h"
#include "record/run/holder_walks.h"
#include "record/run/leak_checks.h"
#include "record/run/walk.h"
#include "record/saving/file_names.h"
#include "record/saving/saving.h"
#include "record/stacks/context_tree.h"

enum { LONGEST_TICK_MS = 50 };

/* A young run looks for piles often and may soon end, so it would read debug info many times. */
enum { FIRST_NAMES_MS = 2, NAMES_KEPT_MS = 10000, ROOM_FOR_DEBUG_INFO = 1 << 30 };

static struct {
    ULong milliseconds; /* Since the start, without wrapping. */
    unsigned last_tick;
    ULong due_to_read, written_at;
    uint32_t troubles_told, signals_served;
    bool names_ahead;
} watch;

bool observer_follows_first(void)
{
    return options.error_status && !options.attached_process &&
           !option_was_given("--trace-children");
}

Settings observer_settings(void)
{
    ULong why_at = options.why_at_bytes ?: options.why_at_peak;
    bool looks = holder_walks_are_wanted() && !options.attached_process;
    ULong alarm = MIN(options.write_at_bytes - 1, why_at - 1);

    return (Settings){.sample_bytes = options.sample_bytes,
                      .first_alarm_bytes = alarm + 1,
                      .time_unit = options.time_unit,
                      .heap_admin = options.heap_admin,
                      .most_snapshots = options.most_snapshots,
                      .most_contexts = options.most_contexts,
                      .write_on_signal = options.write_on_signal,
                      .error_status = options.attached_process ? 0 : options.error_status,
                      .wants_walks = options_want_walks(),
                      .checks_leaks = options.leak_check == LEAK_CHECK_FULL,
                      .traces_children = options.traces_children,
                      .follows_first = observer_follows_first(),
                      .looks_for_piles = looks,
                      .follows_scripts = options.follows_scripts};
}

static const char *allocator_of_site(ContextId site)
{
    return text_intern((const char *)heap_allocator_of(site));
}

static void write_plainly(Output *out, const char *bytes, size_t count)
{
    (void)out;
    write_whole(STDERR_FILENO, bytes, count);
}

static bool is_inferred(const Call *call)
{
    (void)call;
    return true;
}

static Recorder recorder = {.scan = scanner_scan,
                            .end_walk = scanner_end_walk,
                            .attempt = host_attempt,
                            .start_side_walk = side_walk_start,
                            .finish_side_walk = side_walk_finish,
                            .process = &observed_process,
                            .schedules_looks = true,
                            .free_bytes = available_bytes,
                            .has_ended = proc_is_gone,
                            .report_loss = leak_checks_report,
                            .plain_log = &(Output){write_plainly},
                            .code = {names_symbol_of, names_call_sites, is_inferred},
                            .allocator_of = allocator_of_site,
                            .cure_for_cut_stacks = "Leave out --native for whole ones."};

void observer_check_files(int pid)
{
    recording.run.pid = pid;
    amounts_init();
    saving_init();
    ending_init(&recorder);
}

static void open_log(void)
{
    const char *problem;
    const char *path = options.log_file ? file_name_expand(options.log_file, &problem) : NULL;
    int log = path ? open(path, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0644) : -1;

    log_name_process(recording.run.pid);
    if (log >= 0 && dup2(log, STDERR_FILENO) >= 0)
        close(log);
}

/* The kernel ends each argument with a NUL. The journal may give a better one. */
static const char *command_of_process(void)
{
    char text[4096];
    int file = proc_file("cmdline");
    ssize_t length = read(file, text, sizeof text) - 1;

    close(file);
    for (ssize_t i = 0; i < length; i++)
        text[i] = (char)(text[i] ?: ' ');
    return text_intern_part(text, MAX(length, 0));
}

static void describe_run(const Observed *observed)
{
    struct timeval now;

    gettimeofday(&now, NULL);
    recording.run = (Run){counters_file.word_bytes == sizeof(Addr) ? TARGET_NAME : "x86",
                          command_of_process(),
                          options.as_typed,
                          options.time_unit,
                          observed->pid,
                          .start = now.tv_sec * 1000000ULL + now.tv_usec,
                          .is_native = true,
                          .is_attached = observed->is_attached,
                          .sample_bytes = options.sample_bytes};
    recording.symbol_of = names_symbol_of;
    recording.constants_of = options.sample_bytes ? NULL : objects_call_constants;
    recording.probes = (MemoryProbes){(1 << RESOURCES) - (1 << RESOURCE_FIRST_OTHER),
                                      residence_read, residence_find_pinned};
}

static void start(const Observed *observed)
{
    counters_file = observed->counters;
    if (proc.pid != observed->pid)
        proc_open(observed->pid, false);
    generated_code_init();
    if (observed->is_emulated)
        regions_find_base(counters_file.inode, counters_file.header->own_address, EMULATED_BYTES);

    bool is_first = observed->pid == recording.run.pid && !observed->is_fork;

    describe_run(observed);
    if (!is_first)
        saving_forked();
    open_log();
    if (options_want_walks() || options.write_on_signal)
        tracing_is_possible();
    if (observed->is_attached)
        pause_note_sleepers();
    watch.last_tick = platform_milliseconds();
    /* Debug info can be large, so it is not read early by each of a server's workers, or where
     * memory is short. With nothing lost, a test may need none. */
    watch.names_ahead = !observed->is_fork && !options.reads_lines_only_for_leaks &&
                        available_bytes() >= ROOM_FOR_DEBUG_INFO;
}

static void tell_of_troubles(void)
{
    static const struct {
        uint32_t trouble;
        const char *text;
    } warnings[] = {
        {TROUBLE_NO_MEMORY, "there was no memory to record all the blocks"},
        {TROUBLE_OWN_MALLOC, "the program has a malloc of its own, whose blocks --native cannot "
                             "see. Leave out --native"},
        {TROUBLE_OWN_NEW,
         "blocks from C++'s new are not seen, since the allocator has its own new. "
         "Name the allocator's library in LD_PRELOAD as you start leakwalk"},
        {TROUBLE_LOST_CHILD, "a child of fork is not recorded, since it could not reach leakwalk's "
                             "listener. It may be out of descriptors, or in another network "
                             "namespace"},
    };
    uint32_t news = counters_file.header->troubles & ~watch.troubles_told;

    watch.troubles_told |= news;
    for (unsigned i = 0; i < COUNT_OF(warnings); i++) {
        if (news & warnings[i].trouble)
            print(platform_log(), "Warning: %s.\n", warnings[i].text);
    }
    if (news & TROUBLE_CUT_STACKS) {
        contexts_note_overflow(options.most_contexts);
        recorder.cure_for_cut_stacks = "Raise --max-contexts.";
    }
}

/* One that we may not look at is taken to be. */
static bool descriptor_is_open(int number)
{
    return fstatat(proc.folder, text_brief("fd/%d", number), &(struct stat){0},
                   AT_SYMLINK_NOFOLLOW) == 0 ||
           errno != ENOENT || !*proc_text("cmdline");
}

/* The library samples a heap that changes, and so leaves out only the last of its changes. */
static void catch_up(bool wholly)
{
    unsigned now = platform_milliseconds();
    ULong changes = heap_ledger.changes;

    watch.milliseconds += now - watch.last_tick;
    watch.last_tick = now;
    journal_read();
    observed_process.has_python = pools_are_in_use; /* The library knows no other pool. */
    recording.waits = *(const Waits *)&counters_file.header->waits;
    watch.milliseconds = MAX(watch.milliseconds, recording.clock.milliseconds);
    amounts_move_clock(watch.milliseconds);
    if (wholly || (watch.milliseconds >= watch.due_to_read && changes == heap_ledger.changes)) {
        if (wholly || amounts_have_changed())
            amounts_read_present();
        watch.due_to_read = watch.milliseconds + watch.milliseconds / 64;
    }
    if (wholly)
        descriptors_keep_only(descriptor_is_open);
    amounts_tick(watch.milliseconds);
    tell_of_troubles();
}

/* It stays pending until a thread of the process takes it. */
static bool write_signal_has_come(void)
{
    volatile CountersHeader *header = counters_file.header;
    int signal = options.write_on_signal;

    if (!signal)
        return false;
    if (header->signals != watch.signals_served) {
        watch.signals_served = header->signals;
        return true;
    }
    if ((header->wants & WANTS_SIGNAL_TAKEN) ||
        !(strtoull(proc_field(proc_text("status"), "ShdPnd"), NULL, 16) >> (signal - 1) & 1))
        return false;
    if (!pause_discard_signal(signal))
        counters_want(WANTS_SIGNAL_TAKEN);
    return true;
}

static void write_when_due(void)
{
    if (write_signal_has_come()) {
        catch_up(true);
        saving_write_numbered();
    }
    if (options.write_every_ms && watch.milliseconds > watch.written_at + options.write_every_ms) {
        catch_up(true);
        saving_tick();
        watch.written_at = watch.milliseconds + (platform_milliseconds() - watch.last_tick);
    }
}

/* Gives the socket to wait for, or -1. Most processes that call exec have done so by the time that
 * this begins. */
static int look_after_names(bool has_answers)
{
    bool is_young = watch.milliseconds <= NAMES_KEPT_MS;

    if (has_answers || (watch.names_ahead && is_young && watch.milliseconds >= FIRST_NAMES_MS))
        names_work_ahead(has_answers);
    if (!is_young && names_awaited_socket() < 0)
        names_finish();
    return names_awaited_socket();
}

/* NULL while the recording goes on. */
static const char *why_counting_ended(void)
{
    if (counters_file.damage)
        return text_format("the process has damaged leakwalk's counters (%s)",
                           counters_file.damage);
    if (watch.troubles_told & TROUBLE_JOURNAL_FULL)
        return "the recording ended early, for lack of memory or a limit on the size of files";
    if (counters_file.header->wants & WANTS_STOP)
        return "the recording ended early, since the observer was held up for too long";
    if (doorbell_says_unmapped() || proc_is_gone())
        return "the process ended without warning, as by SIGKILL, the OOM killer or a direct "
               "system "
               "call";
    return NULL;
}

/* A child of fork that has done nothing of its own leaves no files, and nor does exec leave more.
 */
static Observation end_unasked(const char *reason)
{
    bool has_ended = doorbell_says_unmapped() || proc_is_gone();

    if (!counters_file.header->is_counting && !(watch.troubles_told & TROUBLE_JOURNAL_FULL))
        return (Observation){ENDING_NOT_CHECKED, .has_ended = has_ended};
    if (has_ended && counters_file.header->is_leaving)
        return (Observation){ENDING_CLEAN, true, saving_has_failed()};
    catch_up(true);
    if (!options_want_walks())
        print(platform_log(), "Note: %s.\n", reason);
    walks_give_up(reason);
    return (Observation){requests_finish(), has_ended, saving_has_failed()};
}

static int ending_signals(void)
{
    sigset_t signals;

    sigemptyset(&signals);
    sigaddset(&signals, SIGINT);
    sigaddset(&signals, SIGTERM);
    sigaddset(&signals, SIGHUP);
    return signalfd(-1, &signals, SFD_CLOEXEC);
}

static Observation run(const Observed *observed)
{
    struct pollfd events[] = {{doorbell_start(), POLLIN, 0},
                              {questions_listen(), POLLIN, 0},
                              {observed->is_attached ? ending_signals() : -1, POLLIN, 0},
                              {-1, POLLIN, 0}};
    const char *reason;
    EndingOutcome outcome;

    while (!(reason = why_counting_ended())) {
        poll(events, COUNT_OF(events),
             (int)MIN(watch.milliseconds / 16 + 4,
                      MIN(options.write_every_ms - 1, LONGEST_TICK_MS)));
        doorbell_clear();

        bool is_asked = counters_file.header->request_state == REQUEST_MADE;

        catch_up(is_asked || events[1].revents || events[2].revents);
        if (is_asked && requests_serve(&outcome))
            return (Observation){outcome, true, saving_has_failed()};
        if (events[2].revents)
            return (Observation){requests_finish(), false, saving_has_failed()};
        if (events[1].revents)
            questions_serve(events[1].fd);
        if (counters_file.header->is_counting)
            write_when_due();
        /* A process that was running already is not asked to wait for this. */
        if (observed->is_attached)
            holder_walks_take_turn();
        events[3].fd = look_after_names(events[3].revents && names_awaited_socket() >= 0);
        side_walks_reap();
        if (observed->on_tick)
            observed->on_tick();
    }
    tell_of_troubles();
    return end_unasked(reason);
}

Observation observe(Observed observed)
{
    start(&observed);

    Observation observation = run(&observed);

    counters_want(WANTS_STOP);
    futex_wake((uint32_t *)&counters_file.header->request_state);
    questions_stop();
    side_walks_end();
    names_finish();
    return observation;
}
