#include "tool/saving.h"

#include "base/text.h"
#include "output/massif.h"
#include "output/xtree.h"
#include "tool/file_names.h"
#include "tool/options.h"

typedef struct {
    const HChar *option, *pattern;
    const HChar *(*write)(const HChar *path);
    const HChar *path;
    Int owner;     /* The process that the path was made for. */
    Bool is_stuck; /* The last write failed, and the user has been told. */
} Output;

static struct {
    Output outputs[2];
    UInt count;
    UInt numbered;
    ULong due_ms;
    ULong changes_saved, changes_at_fork;
    const HChar *exec_suffix;
    Bool is_fork;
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
    Snapshot present = timeline_present(detailed ? SNAPSHOT_DETAILED : SNAPSHOT_PLAIN);

    VG_(addToXA)(snapshots, &present);
    return write_snapshots(path, snapshots);
}

const HChar *saving_write_xtree(const HChar *path)
{
    Xtree xtree = xtree_of_memory();

    return xtree_write(path, &xtree);
}

static void add_output(Output output)
{
    const HChar *argument = text_format("%s=%s", output.option, output.pattern);
    const HChar *problem;

    output.path = file_name_expand(output.pattern, &problem);
    output.owner = VG_(getpid)();
    if (!output.path)
        options_refuse(argument, text_format("That is no file name: %s.", problem));
    if (saving.count && output.path == saving.outputs[0].path && !file_is_stream(output.path))
        options_refuse(argument, "The two output files need different names.");
    /* To refuse a traced child would change what its parent does. */
    if (!options.started_in && (problem = file_check_writable(output.path)))
        options_refuse(argument, text_format("Cannot write %s: %s.", output.path, problem));
    saving.outputs[saving.count++] = output;
}

static void on_growth(void)
{
    ledger.alarm_bytes = ledger.live.heap + options.write_at_bytes;
    saving_write_numbered();
}

void saving_init(void)
{
    if (VG_(clo_xtree_memory) != Vg_XTMemory_None)
        add_output((Output){.option = "--xtree-memory-file",
                            .pattern = VG_(clo_xtree_memory_file),
                            .write = saving_write_xtree});
    add_output((Output){.option = "--massif-out-file",
                        .pattern = options.massif_file,
                        .write = saving_write_timeline});

    file_must_be_durable =
        options.write_every_ms || options.write_at_bytes || options.write_on_signal;
    saving.due_ms = options.write_every_ms ?: ~0ULL;
    if (options.write_at_bytes) {
        ledger.alarm_bytes = options.write_at_bytes;
        ledger.on_alarm = on_growth;
    }
}

void saving_forked(void)
{
    for (Output *output = saving.outputs; output < saving.outputs + saving.count; output++) {
        const HChar *problem;
        const HChar *path = file_name_expand(output->pattern, &problem);

        if (path && VG_(strstr)(output->pattern, "%p")) {
            output->path = path;
            output->owner = VG_(getpid)();
        }
    }
    saving.is_fork = True;
    saving.changes_at_fork = ledger.changes;
    saving.changes_saved = 0;
    saving.numbered = 0;
}

/* With no %p in the name, a child must not overwrite its parent's file. But a daemon, whose parent
 * has gone, is the process that the user meant. */
static const HChar *path_of(const Output *output, const HChar *suffix)
{
    if (file_is_stream(output->path))
        return output->path;
    if (output->owner != VG_(getpid)() && file_exists(text_format("/proc/%d/exe", output->owner)))
        return text_format("%s.%d%s", output->path, VG_(getpid)(), suffix);
    return text_format("%s%s", output->path, suffix);
}

static void announce(const Output *output, const HChar *path)
{
    Bool is_callgrind = output->write == saving_write_xtree && !xtree_is_massif_name(output->path);

    VG_(umsg)("Wrote %s; open it with %s\n", text_escaped(path, ""),
              is_callgrind ? "kcachegrind or callgrind_annotate" : "ms_print or massif-visualizer");
}

static void write_all(const HChar *suffix, Bool is_routine)
{

    for (Output *output = saving.outputs; output < saving.outputs + saving.count; output++) {
        const HChar *path = path_of(output, suffix);
        const HChar *error = output->write(path);

        if (error && !(is_routine && output->is_stuck))
            VG_(umsg)("Error: cannot write %s: %s.%s\n", text_escaped(path, ""), error,
                      file_exists(path) && !file_is_stream(path) ? " The previous file is kept."
                                                                 : "");
        else if (!error && !is_routine && VG_(clo_verbosity) > 0)
            announce(output, path);
        output->is_stuck = error != NULL;
    }
}

static Bool is_stuck(void)
{
    return saving.outputs[0].is_stuck || saving.outputs[1].is_stuck;
}

void saving_tick(void)
{
    if (LIKELY(profile_clock.milliseconds < saving.due_ms) ||
        (ledger.changes == saving.changes_saved && !is_stuck()))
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
    const Output *massif = &saving.outputs[saving.count - 1];

    for (UInt i = 2; !file_is_stream(massif->path) && file_exists(path_of(massif, suffix)); i++)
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
    write_all("", False);
}
