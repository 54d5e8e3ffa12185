#include "tool/saving.h"

#include "base/text.h"
#include "output/massif.h"
#include "output/run.h"
#include "output/xtree.h"
#include "profile/timeline.h"
#include "tool/file_names.h"
#include "tool/options.h"
#include "tool/profile_walks.h"

struct SavedFile {
    const HChar *option, *pattern;
    const HChar *(*write)(const HChar *path); /* NULL if it is only declared here. */
    const HChar *path;
    Int owner; /* The process that the path was made for. */
};

static struct {
    SavedFile outputs[5];
    UInt count;
    UInt numbered;
    ULong due_ms, next_size;
    ULong changes_saved, changes_at_fork;
    const HChar *exec_suffix;
    Bool is_fork;
    Bool is_stuck; /* The last write failed, and the user has been told. */
} saving;

static const HChar *write_snapshots(const HChar *path, XArray *snapshots)
{
    const HChar *error = file_write(path, massif_write_snapshots, snapshots);

    VG_(deleteXA)(snapshots);
    return error;
}

const HChar *saving_write_timeline(const HChar *path)
{
    return write_snapshots(path, timeline_snapshots());
}

const HChar *saving_write_present(const HChar *path, Bool detailed)
{
    XArray *snapshots = NEW_ARRAY(Snapshot);
    Snapshot present = timeline_present(detailed ? SNAPSHOT_DETAILED : SNAPSHOT_TOTALS);

    VG_(addToXA)(snapshots, &present);
    return write_snapshots(path, snapshots);
}

const HChar *saving_write_xtree(const HChar *path)
{
    Xtree xtree = xtree_of_memory();

    return xtree_write(path, &xtree);
}

static void add_output(SavedFile output)
{
    const HChar *argument = text_format("%s=%s", output.option, output.pattern);
    const HChar *problem;

    output.path = file_name_expand(output.pattern, &problem);
    output.owner = VG_(getpid)();
    if (!output.path)
        options_refuse(argument, text_format("That is no file name: %s.", problem));
    for (UInt i = 0; i < saving.count; i++) {
        if (output.path == saving.outputs[i].path && !file_is_stream(output.path))
            options_refuse(argument, "The output files need different names.");
    }
    /* To refuse a traced child would change what its parent does. */
    if (!options.started_in && (problem = file_check_writable(output.path)))
        options_refuse(argument, text_format("Cannot write %s: %s.", output.path, problem));
    saving.outputs[saving.count++] = output;
}

const SavedFile *saving_declare(const HChar *option, const HChar *pattern)
{
    add_output((SavedFile){.option = option, .pattern = pattern});
    return &saving.outputs[saving.count - 1];
}

ULong saving_next_size(void)
{
    return saving.next_size;
}

void saving_note_growth(void)
{
    saving.next_size = ledger.live.heap + options.write_at_bytes;
    saving_write_numbered();
}

void saving_init(void)
{
    if (VG_(clo_xtree_memory) != Vg_XTMemory_None)
        add_output((SavedFile){.option = "--xtree-memory-file",
                               .pattern = VG_(clo_xtree_memory_file),
                               .write = saving_write_xtree});
    if (options.profile_file)
        add_output((SavedFile){.option = "--profile-file",
                               .pattern = options.profile_file,
                               .write = profile_walks_write});
    add_output((SavedFile){.option = "--massif-out-file",
                           .pattern = options.massif_file,
                           .write = saving_write_timeline});

    file_must_be_durable =
        options.write_every_ms || options.write_at_bytes || options.write_on_signal;
    saving.due_ms = options.write_every_ms ?: ~0ULL;
    saving.next_size = options.write_at_bytes ?: ~0ULL;
}

void saving_forked(void)
{
    for (SavedFile *output = saving.outputs; output < saving.outputs + saving.count; output++) {
        const HChar *problem;
        const HChar *path = file_name_expand(output->pattern, &problem);

        if (path && VG_(strstr)(output->pattern, "%p")) {
            output->path = path;
            output->owner = VG_(getpid)();
        }
    }
    profiled_run.pid = VG_(getpid)();
    saving.is_fork = True;
    saving.changes_at_fork = ledger.changes;
    saving.changes_saved = 0;
    saving.numbered = 0;
}

/* With no %p in the name, a child must not overwrite its parent's file. But a daemon, whose parent
 * has gone, is the process that the user meant. */
static const HChar *path_of(const SavedFile *output, const HChar *suffix)
{
    if (file_is_stream(output->path))
        return output->path;
    if (output->owner != VG_(getpid)() && file_exists(text_format("/proc/%d/exe", output->owner)))
        return text_format("%s.%d%s", output->path, VG_(getpid)(), suffix);
    return text_format("%s%s", output->path, suffix);
}

const HChar *saving_path(const SavedFile *file)
{
    return path_of(file, "");
}

/* With no writer, the file is an execution tree. */
static const HChar *readers_of(const HChar *path, const HChar *(*write)(const HChar *path))
{
    if (write == profile_walks_write)
        return "leakwalk-report";
    return write == saving_write_timeline || xtree_is_massif_name(path)
               ? "ms_print or massif-visualizer"
               : "kcachegrind or callgrind_annotate";
}

static void report(const HChar *path, const HChar *error, const HChar *readers, Printer print)
{
    if (error)
        print("Error: cannot write %s: %s.%s\n", text_escaped(path, ""), error,
              file_exists(path) && !file_is_stream(path) ? " The previous file is kept." : "");
    else if (VG_(clo_verbosity) > 0)
        print("Wrote %s; open it with %s\n", text_escaped(path, ""), readers);
}

void saving_report(const HChar *path, const HChar *error, Printer print)
{
    report(path, error, readers_of(path, NULL), print);
}

/* A routine write is silent, unless it is the first to fail. */
static void write_all(const HChar *suffix, Bool is_routine)
{
    Bool any_failed = False;

    for (SavedFile *output = saving.outputs; output < saving.outputs + saving.count; output++) {
        if (!output->write)
            continue;
        const HChar *path = path_of(output, suffix);
        const HChar *error = output->write(path);
        if (!is_routine || (error && !saving.is_stuck))
            report(path, error, readers_of(path, output->write), VG_(umsg));
        any_failed |= error != NULL;
    }
    saving.is_stuck = any_failed;
}

void saving_tick(void)
{
    if (LIKELY(profile_clock.milliseconds < saving.due_ms) ||
        (ledger.changes == saving.changes_saved && !saving.is_stuck))
        return;
    UInt start = VG_(read_millisecond_timer)();
    write_all("", True);
    saving.changes_saved = ledger.changes;
    /* Counted from the end, so that the program runs however long a write takes. */
    saving.due_ms = profile_clock.milliseconds + (VG_(read_millisecond_timer)() - start) +
                    options.write_every_ms;
}

void saving_write_numbered(void)
{
    write_all(text_format(".%u", ++saving.numbered), False);
}

/* A traced program keeps the process's number, and so will write the same names. */
static const HChar *unused_exec_suffix(void)
{
    const HChar *suffix = ".before-exec";
    const SavedFile *first = saving.outputs;

    for (UInt i = 2; !file_is_stream(first->path) && file_exists(path_of(first, suffix)); i++)
        suffix = text_format(".before-exec%u", i);
    return suffix;
}

void saving_before_exec(void)
{
    /* A child that only runs another program has nothing to add to its parent's profile. */
    if (saving.is_fork && ledger.changes == saving.changes_at_fork)
        return;
    if (!saving.exec_suffix)
        saving.exec_suffix = VG_(clo_trace_children) ? unused_exec_suffix() : "";
    write_all(saving.exec_suffix, False);
}

void saving_write_final(void)
{
    saving.due_ms = saving.next_size = ~0ULL;
    write_all("", False);
}
