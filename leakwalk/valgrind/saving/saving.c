#include "record/saving/saving.h"

#include "core/base/text.h"
#include "core/formats/xtree_file.h"
#include "core/saving/file.h"
#include "record/heap/heap.h"
#include "record/heap/recording.h"
#include "record/saving/file_names.h"
#include "record/saving/writers.h"
#include "valgrind/confinement/user_folder.h"
#include "valgrind/options/options.h"
#include "valgrind/platform/users.h"
#include "valgrind/saving/lineage.h"

#define MASSIF_READERS "ms_print or massif-visualizer"

static struct {
    SavedFile outputs[5];
    const SavedFile *massif_file;
    UInt count;
    UInt numbered;
    ULong due_ms, next_size;
    ULong changes_saved, changes_at_fork;
    const HChar *exec_suffix, *announced_folder;
    Bool is_fork, may_be_confined;
    Bool is_stuck; /* The last write failed, and the user has been told. */
} saving;

const SavedFile *saving_add(SavedFile output)
{
    const HChar *argument = text_format("%s=%s", output.option, output.pattern);
    const HChar *problem;

    output.path = file_name_expand(output.pattern, &problem);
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
    saving.count++;
    saving.may_be_confined = options.started_in != NULL;
    saving_check();
    return &saving.outputs[saving.count - 1];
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

static Bool is_named_by_process(const SavedFile *output)
{
    for (const HChar *at = output->pattern; (at = VG_(strchr)(at, '%')); at += 2) {
        if (at[1] == 'p')
            return True;
    }
    return False;
}

void saving_forked(void)
{
    for (SavedFile *output = saving.outputs; output < saving.outputs + saving.count; output++) {
        const HChar *problem;
        const HChar *path = file_name_expand(output->pattern, &problem);

        if (path && is_named_by_process(output))
            output->path = path;
        output->held_path = NULL;
        output->is_lost = False;
    }
    recording.run.pid = VG_(getpid)();
    saving.is_fork = True;
    saving.changes_at_fork = heap_ledger.changes;
    saving.changes_saved = 0;
    saving.numbered = 0;
}

/* With no %p in the name, a child must not overwrite its parent's file. */
static const HChar *name_of(const SavedFile *output)
{
    if (output->held_path)
        return output->held_path;
    if (is_named_by_process(output) || file_is_stream(output->path) || lineage_has_plain_name())
        return output->path;
    return text_format("%s.%d", output->path, VG_(getpid)());
}

static const HChar *path_of(const SavedFile *output, const HChar *suffix)
{
    if (file_is_stream(output->path))
        return output->path;
    return file_usable_path(text_format("%s%s", name_of(output), suffix));
}

void saving_check(void)
{
    if (!saving.may_be_confined)
        return;
    for (SavedFile *output = saving.outputs; output < saving.outputs + saving.count; output++) {
        const HChar *path = path_of(output, "");
        const HChar *problem = file_check_writable(path);

        if (problem && !output->is_lost)
            print(platform_log(),
                  "Warning: this process cannot write %s: %s. Give %s a folder that user %u can "
                  "write and that stays in reach.\n",
                  text_escaped(path, ""), problem, output->option, effective_user());
        output->is_lost = problem != NULL;
    }
}

void saving_before_confinement(UInt user)
{
    saving.may_be_confined = True;
    for (SavedFile *output = saving.outputs; output < saving.outputs + saving.count; output++) {
        output->held_path = name_of(output);
        file_prepare(output->held_path, user);
    }
}

void saving_after_confinement(UInt user)
{
    const HChar *folder = NULL;

    for (SavedFile *output = saving.outputs; output < saving.outputs + saving.count; output++) {
        if (!file_settle(output->held_path, user))
            output->held_path = NULL;
        folder = user_folder_find(output->path) ?: folder;
    }
    if (folder && folder != saving.announced_folder && VG_(clo_verbosity) > 0) {
        print(platform_log(),
              "Note: user %u cannot make files beside this process's outputs. Those stay open, and "
              "any new file goes to %s.\n",
              effective_user(), text_escaped(folder, ""));
        saving.announced_folder = folder;
    }
    saving_check();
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
              file_kept_previous(path) ? " The previous file is kept." : "");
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

static Bool would_leave_blank_file(void)
{
    for (UInt i = 0; i < saving.count; i++) {
        if (saving.outputs[i].held_path && file_is_blank(saving.outputs[i].held_path))
            return True;
    }
    return False;
}

/* The traced program starts afresh, and would take the names of the first process. */
static void hand_on_own_names(void)
{
    for (SavedFile *output = saving.outputs; output < saving.outputs + saving.count; output++) {
        if (name_of(output) != output->path) {
            const HChar *argument = text_format("%s=%s.%%p", output->option, output->pattern);

            VG_(addToXA)(VG_(args_for_valgrind), &argument);
        }
    }
}

void saving_before_exec(void)
{
    if (VG_(clo_trace_children))
        hand_on_own_names();
    /* A child that only runs another program has nothing to add to its parent's profile. */
    if (saving.is_fork && heap_ledger.changes == saving.changes_at_fork &&
        (VG_(clo_trace_children) || !would_leave_blank_file()))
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
