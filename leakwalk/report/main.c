/* leakwalk-report: reads profile files on the workstation, and runs one command on them. */
#include "core/blame/view.h"
#include "report/commands/commands.h"
#include "report/symbols/object_symbols.h"

#include <locale.h>
#include <unistd.h>

enum { MASSIF_DEPTH = 30, WHOLE_DEPTH = 200 };

typedef struct {
    const char *name, *meaning;
    int (*run)(Output *out, const Input *inputs);
    unsigned depth;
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

    for (unsigned i = 0; i < COUNT_OF(commands); i++)
        list = text_format("%s\n  %-10s %s", list, commands[i].name, commands[i].meaning);
    return list;
}

static const Command *take_command(char ***words)
{
    if (!*words)
        fail("name a profile file; try --help");
    for (unsigned i = 0; i < COUNT_OF(commands); i++) {
        if (g_str_equal(**words, commands[i].name)) {
            ++*words;
            return &commands[i];
        }
    }
    if ((*words)[1])
        fail("'%s' is not a command; try --help", **words);
    return commands;
}

static void name_globals(const Holdings *holdings)
{
    for (size_t i = 0; i < array_size(holdings->chains); i++) {
        ChainRoot *word = &ARRAY_AT(Chain, holdings->chains, i)->root;

        if (word->root.object && !word->variable)
            word->variable = object_symbols_variable(word->root.object, word->root.address);
    }
}

int main(int count, char **arguments)
{
    static Input inputs[2];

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
        inputs[i] = files == 2 ? input_load_moment(paths[i]) : input_load(paths[i]);
    if (command->run == command_why || command->run == command_html)
        name_globals(&inputs->file.profile.holdings);
    view_options.depth =
        report_options.depth == NOT_GIVEN ? command->depth : (unsigned)report_options.depth;
    options_apply_to(&inputs->file.profile);

    g_auto(Buffer) output = buffer_start();
    int status = command->run(&output.out, inputs);
    const char *problem = output_save(report_options.output_path, output.bytes);
    if (problem)
        fail("cannot write %s: %s", report_options.output_path ?: "the output", problem);
    object_symbols_report_missing();
    view_report_unmatched_rules();
    return status;
}
