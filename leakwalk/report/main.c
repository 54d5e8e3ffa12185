/* leakwalk-report: reads profile files on the workstation, and runs one command on them. */
#include "blame/view.h"
#include "report/commands/commands.h"
#include "report/profile/reader.h"
#include "report/profile/tail_calls.h"
#include "report/symbols/object_symbols.h"

#include <errno.h>
#include <locale.h>
#include <sys/stat.h>
#include <unistd.h>

enum { MASSIF_DEPTH = 30, WHOLE_DEPTH = 200 };

typedef struct {
    const char *name, *meaning;
    int (*run)(OutputFile *file, const Profile *profiles);
    UInt depth;
} Command;

static const Command commands[] = {
    {"top", "list the lines that hold the most (the default)", command_top, WHOLE_DEPTH},
    {"why", "say what holds their blocks", command_why, WHOLE_DEPTH},
    {"diff", "list what grew from one FILE, or FILE@SNAPSHOT, to another", command_diff,
     WHOLE_DEPTH},
    {"html", "write one page that works offline", command_html, WHOLE_DEPTH},
    {"massif", "write a file for ms_print or massif-visualizer", command_massif, MASSIF_DEPTH},
    {"callgrind", "write a file for KCachegrind", command_callgrind, MASSIF_DEPTH},
    {"pprof", "write a file for pprof", command_pprof, WHOLE_DEPTH},
    {"folded", "write folded stacks, for flamegraph.pl or speedscope", command_folded, WHOLE_DEPTH},
};

static const char *list_of_commands(void)
{
    const char *list =
        "Reads the file that 'valgrind --tool=leakwalk --profile-file=FILE' writes.\n\nCommands:";

    for (UInt i = 0; i < COUNT_OF(commands); i++)
        list = text_format("%s\n  %-10s %s", list, commands[i].name, commands[i].meaning);
    return list;
}

static const Command *take_command(char ***words)
{
    if (!*words)
        fail("name a profile file; try --help");
    for (UInt i = 0; i < COUNT_OF(commands); i++) {
        if (g_str_equal(**words, commands[i].name)) {
            ++*words;
            return &commands[i];
        }
    }
    if ((*words)[1])
        fail("'%s' is not a command; try --help", **words);
    return commands;
}

static void refuse_to_overwrite(FILE *input)
{
    struct stat in;
    struct stat out;

    if (report_options.output_path && stat(report_options.output_path, &out) == 0 &&
        fstat(fileno(input), &in) == 0 && in.st_dev == out.st_dev && in.st_ino == out.st_ino)
        fail("%s is the profile itself; give the output another name", report_options.output_path);
}

static Profile load(const char *path)
{
    Profile profile = {.path = path};
    FILE *file = g_str_equal(path, "-") ? stdin : fopen(path, "rb");

    if (!file)
        fail("cannot open %s: %s", path, g_strerror(errno));
    refuse_to_overwrite(file);
    const char *problem = profile_read(file, &profile);
    if (problem)
        fail("%s %s.", path, problem);
    if (file != stdin)
        fclose(file);
    profile_restore_tail_calls(&profile);
    return profile;
}

/* FILE@N stands for the file as it would have been at that snapshot. */
static Profile load_moment(const char *name)
{
    const char *at = strrchr(name, '@');
    ULong number;

    if (!at || g_file_test(name, G_FILE_TEST_EXISTS) || !text_to_number(at + 1, G_MAXUINT, &number))
        return load(name);
    Profile profile = load(text_intern_part(name, at - name));
    if (number >= profile.snapshots->len)
        fail("%s has the snapshots 0 to %u", profile.path, profile.snapshots->len - 1);
    const Snapshot *snapshot = ARRAY_AT(Snapshot, profile.snapshots, (Word)number);
    if (snapshot->kind == SNAPSHOT_TOTALS)
        fail("%s has only totals, since the run had no --profile-file", name);
    if (options_measure(&profile, PROFILE_LIVE) != PROFILE_LIVE)
        fail("a snapshot has only the 'live' measure");
    profile.measures[PROFILE_LIVE] = snapshot_usage(snapshot);
    profile.is_at_snapshot = True;
    profile.path = name;
    return profile;
}

static void name_globals(const Holdings *holdings)
{
    for (Word i = 0; i < array_size(holdings->chains); i++) {
        ChainRoot *root = &ARRAY_AT(Chain, holdings->chains, i)->root;

        if (root->object && !root->variable)
            root->variable = object_symbols_variable(root->object, root->address);
    }
}

int main(int count, char **arguments)
{
    static Profile profiles[2];

    (void)count;
    setlocale(LC_CTYPE, ""); /* For GLib's messages. Numbers stay as the formats need them. */
    options_parse(arguments, list_of_commands());
    char **paths = report_options.words;
    const Command *command = take_command(&paths);
    guint files = command->run == command_diff ? 2 : 1;

    if (g_strv_length(paths) != files)
        fail("%s takes %s", command->name, files == 1 ? "one profile file" : "two profile files");
    if (report_options.most_growth != NOT_GIVEN && command->run != command_diff)
        fail("--fail-above is for diff");
    if (command->run == command_pprof && !report_options.output_path && isatty(STDOUT_FILENO))
        fail("pprof's format is not text; name a file with -o");
    for (guint i = 0; i < files; i++)
        profiles[i] = files == 2 ? load_moment(paths[i]) : load(paths[i]);
    if (command->run == command_why || command->run == command_html)
        name_globals(&profiles->holdings);
    view_options.depth =
        report_options.depth == NOT_GIVEN ? command->depth : (UInt)report_options.depth;
    options_apply_to(profiles);

    g_autoptr(GString) bytes = g_string_new(NULL);
    int status = command->run(&(OutputFile){bytes}, profiles);
    const char *problem = output_save(report_options.output_path, bytes);
    if (problem)
        fail("cannot write %s: %s", report_options.output_path ?: "the output", problem);
    object_symbols_report_missing();
    view_report_unmatched_rules();
    return status;
}
