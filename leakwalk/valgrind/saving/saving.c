#include "valgrind/saving/saving.h"

#include "core/base/text.h"
#include "core/formats/xtree_file.h"
#include "record/heap/heap.h"
#include "record/heap/recording.h"
#include "valgrind/options/options.h"
#include "valgrind/saving/file.h"
#include "valgrind/saving/file_names.h"
#include "valgrind/saving/writers.h"

#define MASSIF_READERS "ms_print or massif-visualizer"

static struct {
    SavedFile outputs[5];
    const SavedFile *massif_file;
    UInt count;
    UInt numbered;
    ULong due_ms, next_size;
    ULong changes_saved, changes_at_fork;
    const HChar *exec_suffix;
    Bool is_fork;
    Bool is_stuck; /* The last write failed, and the user has been told. */
} saving;

const SavedFile *saving_add(SavedFile output)
{
    const HChar *argument = text_format("%s=%s", output.option, output.pattern);
    const HChar *problem;

    output.path = file_name_expand(output.pattern, &problem);
    output.owner = VG_(getpid)();
    if (!output.path)
        platform_refuse_option(argument, text_format("That is no file name: %s.", problem));
    for (UInt i = 0; i < saving.count; i++) {
        if (output.path == saving.outputs[i].path && !file_is_stream(output.path))
            platform_refuse_option(argument, "The output files need different names.");
    }
    /* To refuse a traced child would change what its parent does. */
    if (!options.started_in && (problem = file_check_writable(output.path)))
        platform_refuse_option(argument, text_format("Cannot write %s: %s.", output.path, problem));
    saving.outputs[saving.count] = output;
    return &saving.outputs[saving.count++];
}

ULong saving_next_size(void)
{
    return saving.next_size;
}

void saving_note_growth(void)
{
    saving.next_size = heap_ledger.live.heap + options.write_at_bytes;
    saving_write_numbered();
}

void saving_init(void)
{
    if (VG_(clo_xtree_memory) != Vg_XTMemory_None)
        saving_add((SavedFile){"--xtree-memory-file", VG_(clo_xtree_memory_file),
                               .write = write_memory_tree});
    saving.massif_file = saving_add((SavedFile){"--massif-out-file", options.massif_file,
                                                write_timeline, .readers = MASSIF_READERS});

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
    recording.run.pid = VG_(getpid)();
    saving.is_fork = True;
    saving.changes_at_fork = heap_ledger.changes;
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

static const HChar *readers_of(const SavedFile *file, const HChar *path)
{
    return file->readers
               ?: xtree_is_massif_name(path) ? MASSIF_READERS
                                             : "kcachegrind or callgrind_annotate";
}

static void report(const SavedFile *file, const HChar *path, const HChar *error, Output *out)
{
    if (error)
        print(out, "Error: cannot write %s: %s.%s\n", text_escaped(path, ""), error,
              file_exists(path) && !file_is_stream(path) ? " The previous file is kept." : "");
    else if (VG_(clo_verbosity) > 0)
        print(out, "Wrote %s; open it with %s\n", text_escaped(path, ""), readers_of(file, path));
}

void saving_report(const SavedFile *file, const HChar *error, Output *out)
{
    report(file, saving_path(file), error, out);
}

typedef enum { WRITE_ROUTINE, WRITE_ON_EVENT, WRITE_FINAL } Occasion;

/* A routine write is silent, unless it is the first to fail. */
static void write_all(const HChar *suffix, Occasion occasion)
{
    Bool any_failed = False;

    for (SavedFile *output = saving.outputs; output < saving.outputs + saving.count; output++) {
        if (!output->write || (occasion == WRITE_FINAL && output->ends_itself))
            continue;
        const HChar *path = path_of(output, suffix);
        const HChar *error = output->write(path);
        if (occasion != WRITE_ROUTINE || (error && !saving.is_stuck))
            report(output, path, error, platform_log());
        any_failed |= error != NULL;
    }
    saving.is_stuck = any_failed;
}

void saving_tick(void)
{
    if (LIKELY(recording.clock.milliseconds < saving.due_ms) ||
        (heap_ledger.changes == saving.changes_saved && !saving.is_stuck))
        return;
    UInt start = VG_(read_millisecond_timer)();
    write_all("", WRITE_ROUTINE);
    saving.changes_saved = heap_ledger.changes;
    /* Counted from the end, so that the program runs however long a write takes. */
    saving.due_ms = recording.clock.milliseconds + (VG_(read_millisecond_timer)() - start) +
                    options.write_every_ms;
}

void saving_write_numbered(void)
{
    write_all(text_format(".%u", ++saving.numbered), WRITE_ON_EVENT);
}

/* A traced program keeps the process's number, and so will write the same names. */
static const HChar *unused_exec_suffix(void)
{
    const HChar *suffix = ".before-exec";
    const SavedFile *first = saving.massif_file;

    for (UInt i = 2; !file_is_stream(first->path) && file_exists(path_of(first, suffix)); i++)
        suffix = text_format(".before-exec%u", i);
    return suffix;
}

void saving_before_exec(void)
{
    /* A child that only runs another program has nothing to add to its parent's profile. */
    if (saving.is_fork && heap_ledger.changes == saving.changes_at_fork)
        return;
    if (!saving.exec_suffix)
        saving.exec_suffix = VG_(clo_trace_children) ? unused_exec_suffix() : "";
    write_all(saving.exec_suffix, WRITE_ON_EVENT);
}

void saving_write_final(void)
{
    saving.due_ms = saving.next_size = ~0ULL;
    write_all("", WRITE_FINAL);
}
