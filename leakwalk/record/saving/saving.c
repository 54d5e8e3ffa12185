#include "record/saving/saving.h"

#include "core/base/text.h"
#include "core/formats/xtree_file.h"
#include "core/options/options.h"
#include "core/saving/file.h"
#include "record/heap/all_ledgers.h"
#include "record/heap/recording.h"
#include "record/saving/file_names.h"
#include "record/saving/inheritance.h"
#include "record/saving/recorder.h"
#include "record/saving/writers.h"

#define MASSIF_READERS "ms_print or massif-visualizer"

static struct {
    SavedFile files[MOST_SAVED_FILES];
    unsigned count, numbered;
    ULong due_ms, next_size;
    ULong changes_saved, heap_changes_at_fork;
    const char *exec_suffix; /* That of an exec which failed, and so is free for the next. */
    bool is_fork, has_warned_of_exec;
} saving;

const SavedFile *saving_add(SavedFile file)
{
    const char *argument = text_format("%s=%s", file.option, file.pattern);
    const char *problem;

    file.path = file_name_expand(file.pattern, &problem);
    if (!file.path)
        platform_refuse_option(argument, text_format("That is no file name: %s.", problem));
    for (unsigned i = 0; i < saving.count; i++) {
        if (file.path == saving.files[i].path && !file_is_stream(file.path))
            platform_refuse_option(argument, "The output files need different names.");
    }
    /* To refuse a traced child would change what its parent does. */
    if (!options.started_in && (problem = file_check_writable(file.path)))
        platform_refuse_option(argument, text_format("Cannot write %s: %s.", file.path, problem));
    CHECK(saving.count < COUNT_OF(saving.files));
    saving.files[saving.count] = file;
    return &saving.files[saving.count++];
}

void saving_init(void)
{
    saving_add((SavedFile){"--massif-out-file", options.massif_file, write_timeline,
                           .readers = MASSIF_READERS});
    file_settings.is_durable =
        options.write_every_ms || options.write_at_bytes || options.write_on_signal;
    file_settings.failing_call = options.failing_write;
    saving.due_ms = options.write_every_ms ?: ~0ULL;
    saving.next_size = options.write_at_bytes ?: ~0ULL;
}

SavedFile *saving_file(unsigned index)
{
    return index < saving.count ? &saving.files[index] : NULL;
}

void saving_forked(void)
{
    for (SavedFile *file = saving.files; file < saving.files + saving.count; file++) {
        const char *problem;

        if (file_name_has_process(file->pattern))
            file->path = file_name_expand(file->pattern, &problem)
                             ?: text_format("%s.%d", file->path, recording.run.pid);
        file->held_path = NULL;
        file->has_failed = false;
    }
    saving.is_fork = true;
    saving.heap_changes_at_fork = heap_ledger.changes;
    saving.changes_saved = 0;
    saving.numbered = 0;
    saving.exec_suffix = NULL;
}

static bool is_plain(const SavedFile *file)
{
    return !file_name_has_process(file->pattern) && !file_is_stream(file->path);
}

static const char *name_with_process(const SavedFile *file)
{
    return text_format("%s.%d", file->path, recording.run.pid);
}

/* With no %p in the name, a child must not overwrite its parent's file. */
const char *saving_own_name(const SavedFile *file)
{
    unsigned index = file - saving.files;

    if (file->held_path)
        return file->held_path;
    if (!is_plain(file))
        return file->path;
    if (!process_has_plain_name())
        return name_with_process(file);
    if (inheritance_claim(index, file->path))
        return file->path;
    return saving.files[index].held_path = name_with_process(file);
}

static bool has_plain_name(const SavedFile *file)
{
    return is_plain(file) && saving_own_name(file) == file->path;
}

static void note_written(const SavedFile *file)
{
    if (has_plain_name(file))
        inheritance->writers[file - saving.files] = recording.run.pid;
}

static const char *path_of(const SavedFile *file, const char *suffix)
{
    if (file_is_stream(file->path))
        return file->path;
    return file_usable_path(text_format("%s%s", saving_own_name(file), suffix));
}

const char *saving_path(const SavedFile *file)
{
    return path_of(file, "");
}

void saving_add_suffix(const SavedFile *file, const char *suffix)
{
    const char *name = saving_own_name(file);

    if (has_plain_name(file)) {
        name = inheritance->has_suffixed ? name_with_process(file) : name;
        inheritance->has_suffixed = true;
    }
    saving.files[file - saving.files].held_path = text_format("%s%s", name, suffix);
}

static void report(const SavedFile *file, const char *path, const char *error, Output *out)
{
    const char *readers = file->readers
                              ?: xtree_is_massif_name(path) ? MASSIF_READERS
                                                            : "kcachegrind or callgrind_annotate";
    bool needs_unpacking = file_is_compressed(path) && !text_starts_with(readers, "leakwalk");

    if (error)
        print(out, "Error: cannot write %s: %s.%s\n", text_escaped(path, ""), error,
              file_kept_previous(path) ? " The previous file is kept." : "");
    else if (!options.is_quiet)
        print(out, "Wrote %s; %sopen it with %s\n", text_escaped(path, ""),
              needs_unpacking ? "unpack it, and " : "", readers);
}

void saving_report(const SavedFile *file, const char *error, Output *out)
{
    saving.files[file - saving.files].has_failed = error;
    if (!error)
        note_written(file);
    report(file, saving_path(file), error, out);
}

bool saving_has_failed(void)
{
    for (unsigned i = 0; i < saving.count; i++) {
        if (saving.files[i].has_failed)
            return true;
    }
    return false;
}

typedef enum { WRITE_ROUTINE, WRITE_ON_EVENT, WRITE_FINAL } Occasion;

/* A routine write is silent, unless it is the file's first to fail. */
static void write_all(const char *suffix, Occasion occasion)
{
    for (SavedFile *file = saving.files; file < saving.files + saving.count; file++) {
        if (!file->write || (occasion == WRITE_FINAL && file->ends_itself))
            continue;
        const char *path = path_of(file, suffix);
        const char *error = strcmp(path, "/dev/null") == 0 ? NULL : file->write(path);
        if (occasion != WRITE_ROUTINE || (error && !file->has_failed))
            report(file, path, error, platform_log());
        file->has_failed = error;
        if (!error && !*suffix)
            note_written(file);
    }
}

static ULong all_changes(void)
{
    ULong changes = 0;

    for (Resource resource = 0; resource < RESOURCES; resource++)
        changes += ledger_of(resource)->changes;
    return changes;
}

void saving_tick(void)
{
    if (LIKELY(recording.clock.milliseconds < saving.due_ms) ||
        (all_changes() == saving.changes_saved && !saving_has_failed()))
        return;
    unsigned start = platform_milliseconds();
    saving.changes_saved = all_changes();
    write_all("", WRITE_ROUTINE);
    /* Counted from the end, so that the program runs however long a write takes. */
    saving.due_ms =
        recording.clock.milliseconds + (platform_milliseconds() - start) + options.write_every_ms;
}

/* An heir's numbers go on from its ancestors'. */
void saving_write_numbered(void)
{
    bool has_any_plain_name = false;

    for (unsigned i = 0; i < saving.count; i++)
        has_any_plain_name |= has_plain_name(&saving.files[i]);
    saving.numbered++;
    if (has_any_plain_name)
        inheritance->numbered = saving.numbered = MAX(saving.numbered, inheritance->numbered + 1);
    write_all(text_format(".%u", saving.numbered), WRITE_ON_EVENT);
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

static bool any_file(bool (*test)(const char *path), const char *suffix)
{
    for (const SavedFile *file = saving.files; file < saving.files + saving.count; file++) {
        if (!file_is_stream(file->path) && test(path_of(file, suffix)))
            return true;
    }
    return false;
}

/* A traced program keeps the process's number, and so will write the same names. */
static const char *unused_exec_suffix(void)
{
    const char *suffix = ".before-exec";

    for (unsigned i = 2; any_file(file_exists, suffix); i++)
        suffix = text_format(".before-exec%u", i);
    return suffix;
}

void saving_before_exec(void)
{
    bool is_traced = options.traces_children;

    /* A child that only runs another program has nothing to add to its parent's profile. */
    if (saving.is_fork && heap_ledger.changes == saving.heap_changes_at_fork &&
        (is_traced || !any_file(file_is_blank, "")))
        return;
    if (is_traced && !saving.exec_suffix)
        saving.exec_suffix = unused_exec_suffix();
    write_all(is_traced ? saving.exec_suffix : "", WRITE_ON_EVENT);
    /* The new program will write these, and may be unable to tell a child that is already there. */
    for (unsigned i = 0; is_traced && i < saving.count; i++)
        note_written(&saving.files[i]);

    if (is_traced || saving.is_fork || saving.has_warned_of_exec)
        return;
    saving.has_warned_of_exec = true;
    print(platform_log(), "Warning: the process calls exec, and the new program is not recorded or "
                          "checked for leaks. --trace-children=yes follows it.\n");
}

void saving_write_final(void)
{
    saving.due_ms = saving.next_size = ~0ULL;
    write_all("", WRITE_FINAL);
}
