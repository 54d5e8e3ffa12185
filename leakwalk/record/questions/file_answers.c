#include "record/questions/file_answers.h"

#include "core/base/text.h"
#include "core/options/options.h"
#include "core/questions/commands.h"
#include "core/saving/file.h"
#include "record/run/leak_checks.h"
#include "record/run/profile_walks.h"
#include "record/saving/file_names.h"
#include "record/saving/writers.h"

/* As in massif, a snapshot's name is no pattern. */
static const FileName snapshot_name = {"massif.vgdb.out", false};
static const FileName memory_tree_name = {"xtmemory.kcg.%p.%n", true};
static const FileName profile_name = {"leakwalk.out.%p.%n", true};
static const FileName leak_tree_name = {"xtleak.kcg.%p.%n", true};

static FileName name_in(const Inquiry *inquiry, FileName usual)
{
    return (FileName){*inquiry->rest ? text_intern(inquiry->rest) : usual.text, usual.is_pattern};
}

FileName file_answer_name(const char *line)
{
    char *copy = text_copy(line);
    Inquiry inquiry = {.rest = text_trim(copy)};
    const char *command = commands_full_name(inquiry_word(&inquiry) ?: "help") ?: "";
    FileName name = strstr(command, "snapshot")          ? name_in(&inquiry, snapshot_name)
                    : strcmp(command, "xtmemory") == 0   ? name_in(&inquiry, memory_tree_name)
                    : strcmp(command, "profile") == 0    ? name_in(&inquiry, profile_name)
                    : strcmp(command, "leak_check") == 0 ? leak_tree_name
                                                         : (FileName){0};

    platform_release(copy);
    return name;
}

static void report_file(Inquiry *inquiry, const char *path, const char *error)
{
    if (error)
        inquiry_fail(inquiry, "cannot write %s: %s", path, error);
    else if (!file_settings.diverted)
        print(inquiry->out, "Wrote %s\n", text_escaped(path, ""));
}

/* NULL if it has failed the inquiry. Of a diverted file's name, only the ending matters. */
static const char *path_of(Inquiry *inquiry, FileName usual)
{
    FileName name = name_in(inquiry, usual);
    const char *problem = NULL;

    if (file_settings.diverted)
        return name.text;

    const char *path =
        name.is_pattern ? file_name_expand(name.text, &problem) : options_absolute_path(name.text);

    if (!path)
        report_file(inquiry, name.text, problem);
    return path ? file_usable_path(path) : NULL;
}

void answer_snapshot(Inquiry *inquiry)
{
    const char *path = path_of(inquiry, snapshot_name);

    report_file(inquiry, path, write_present(path, false));
}

void answer_detailed_snapshot(Inquiry *inquiry)
{
    const char *path = path_of(inquiry, snapshot_name);

    report_file(inquiry, path, write_present(path, true));
}

void answer_all_snapshots(Inquiry *inquiry)
{
    const char *path = path_of(inquiry, snapshot_name);

    report_file(inquiry, path, write_timeline(path));
}

void answer_xtmemory(Inquiry *inquiry)
{
    const char *path = path_of(inquiry, memory_tree_name);

    if (path)
        report_file(inquiry, path, write_memory_tree(path));
}

void answer_profile(Inquiry *inquiry)
{
    const char *path = path_of(inquiry, profile_name);

    if (path)
        report_file(inquiry, path, profile_walks_write(path));
}

void answer_with_leak_tree(Inquiry *inquiry, Arena *arena)
{
    const char *path = path_of(inquiry, leak_tree_name);

    if (path)
        report_file(inquiry, path, leak_checks_write_tree(path, arena));
}
