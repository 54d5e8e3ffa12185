#include "record/questions/file_answers.h"

#include "core/base/text.h"
#include "core/options/options.h"
#include "core/saving/file.h"
#include "record/run/leak_checks.h"
#include "record/run/profile_walks.h"
#include "record/saving/file_names.h"
#include "record/saving/writers.h"

static void report_file(Inquiry *inquiry, const char *path, const char *error)
{
    if (error)
        inquiry_fail(inquiry, "cannot write %s: %s", path, error);
    else
        print(inquiry->out, "Wrote %s\n", text_escaped(path, ""));
}

static const char *name_in_folder(const Inquiry *inquiry, const char *usual, bool is_pattern)
{
    const char *name = *inquiry->rest ? inquiry->rest : usual;
    const char *folder = inquiry->folder;

    if (!folder || *name == '/')
        return name;
    return text_format("%s/%s", is_pattern ? file_name_quote(folder) : folder, name);
}

/* As in massif, a snapshot's name is no pattern. */
static const char *snapshot_path(const Inquiry *inquiry)
{
    return file_usable_path(
        options_absolute_path(name_in_folder(inquiry, "massif.vgdb.out", false)));
}

/* NULL if it has failed the inquiry. */
static const char *expanded_path(Inquiry *inquiry, const char *usual)
{
    const char *pattern = name_in_folder(inquiry, usual, true);
    const char *problem;
    const char *path = file_name_expand(pattern, &problem);

    if (!path)
        report_file(inquiry, pattern, problem);
    return path ? file_usable_path(path) : NULL;
}

void answer_snapshot(Inquiry *inquiry)
{
    const char *path = snapshot_path(inquiry);

    report_file(inquiry, path, write_present(path, false));
}

void answer_detailed_snapshot(Inquiry *inquiry)
{
    const char *path = snapshot_path(inquiry);

    report_file(inquiry, path, write_present(path, true));
}

void answer_all_snapshots(Inquiry *inquiry)
{
    const char *path = snapshot_path(inquiry);

    report_file(inquiry, path, write_timeline(path));
}

void answer_xtmemory(Inquiry *inquiry)
{
    const char *path = expanded_path(inquiry, "xtmemory.kcg.%p.%n");

    if (path)
        report_file(inquiry, path, write_memory_tree(path));
}

void answer_profile(Inquiry *inquiry)
{
    const char *path = expanded_path(inquiry, "leakwalk.out.%p.%n");

    if (path)
        report_file(inquiry, path, profile_walks_write(path));
}

void answer_with_leak_tree(Inquiry *inquiry, Arena *arena)
{
    const char *path = expanded_path(inquiry, "xtleak.kcg.%p.%n");

    if (path)
        report_file(inquiry, path, leak_checks_write_tree(path, arena));
}
