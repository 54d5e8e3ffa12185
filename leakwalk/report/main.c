/* leakwalk-report: reads profile files on the workstation, and runs one command on them. */
#include "core/answers/evidence.h"
#include "core/blame/view.h"
#include "core/model/run_limits.h"
#include "core/options/command_line.h"
#include "report/commands/commands.h"
#include "report/symbols/name_server.h"
#include "report/symbols/object_symbols.h"
#include "report/types/clue_names.h"

#include <locale.h>
#include <unistd.h>

enum { MASSIF_DEPTH = 30, WHOLE_DEPTH = 200 };

/* What follows a command's name. */
typedef enum {
    TAKES_FILE,
    TAKES_FILES,          /* They are summed. */
    TAKES_WORDS_AND_FILE, /* The command reads the words. */
    TAKES_FILE_AND_WORDS,
    TAKES_TWO_SIDES,
    TAKES_FILE_OR_TWO, /* They are compared. */
} Operands;

typedef struct {
    const char *name, *meaning;
    int (*run)(Output *out, const Request *request);
    Operands operands;
    unsigned depth;
    bool is_listing;
} Command;

static const Command commands[] = {
    {"top", "list the lines that hold the most (the default)", command_top, TAKES_FILES,
     WHOLE_DEPTH, true},
    {"summary", "say what is lost or keeps growing, and what holds it", command_summary,
     TAKES_FILES, WHOLE_DEPTH, true},
    {"why", "say what holds their blocks, or those of FUNCTION, ADDR or 'random N'", command_why,
     TAKES_WORDS_AND_FILE, WHOLE_DEPTH, true},
    {"leaks", "list what is lost, and exit with 1 if anything is", command_leaks, TAKES_FILES,
     WHOLE_DEPTH, true},
    {"retainers", "list the roots and blocks that retain the most", command_retainers,
     TAKES_WORDS_AND_FILE, WHOLE_DEPTH, true},
    {"who-points-at", "list the pointers to the block at ADDR", command_who_points_at,
     TAKES_WORDS_AND_FILE, WHOLE_DEPTH, true},
    {"types", "list the live bytes by type", command_types, TAKES_WORDS_AND_FILE, WHOLE_DEPTH,
     true},
    {"idle", "list what is held and not used, for most of the run or since MARK", command_idle,
     TAKES_WORDS_AND_FILE, WHOLE_DEPTH, true},
    {"ask", "answer a monitor command, given after FILE; try 'ask FILE help'", command_ask,
     TAKES_FILE_AND_WORDS, WHOLE_DEPTH, false},
    {"diff", "list what grew from OLD to NEW, or from 'OLD... to NEW...'", command_diff,
     TAKES_TWO_SIDES, WHOLE_DEPTH, true},
    {"html", "write one page that works offline, of FILE or of OLD and NEW", command_html,
     TAKES_FILE_OR_TWO, WHOLE_DEPTH, false},
    {"massif", "write a file for ms_print or massif-visualizer", command_massif, TAKES_FILE,
     MASSIF_DEPTH, false},
    {"callgrind", "write a file for KCachegrind", command_callgrind, TAKES_FILE, MASSIF_DEPTH,
     false},
    {"pprof", "write a file for pprof", command_pprof, TAKES_FILES, WHOLE_DEPTH, false},
    {"folded", "write folded stacks, for flamegraph.pl or speedscope", command_folded, TAKES_FILES,
     WHOLE_DEPTH, false},
    {"heapsnapshot", "write the heap's graph for Chrome's DevTools or memlab",
     command_heap_snapshot, TAKES_FILE, WHOLE_DEPTH, false},
};

static const char *list_of_commands(void)
{
    const char *list =
        "Reads the file that 'valgrind --tool=leakwalk --profile-file=FILE' writes.\n\nCommands:";

    for (unsigned i = 0; i < COUNT_OF(commands); i++)
        list = text_format("%s\n  %-14s %s", list, commands[i].name, commands[i].meaning);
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
    if ((*words)[1] && !g_file_test(**words, G_FILE_TEST_IS_REGULAR))
        fail("'%s' is not a command; try --help", **words);
    return commands;
}

/* The options that only some commands take. A question's own words choose its leak kinds. */
static const struct {
    const char *option, *commands[4];
} limited_options[] = {
    {"--by", {"diff"}},
    {"--fail-above", {"diff"}},
    {"--fail-line-above", {"diff"}},
    {"--show-leak-kinds", {"leaks"}},
    {"--errors-for-leak-kinds", {"leaks"}},
    {"--gen-suppressions", {"leaks"}},
    {"--suppressions", {"leaks", "summary", "ask"}},
    {"--num-callers", {"leaks", "summary", "ask"}},
    {"--error-exitcode", {"leaks", "summary"}},
    {"--format", {"leaks", "summary"}},
    {"--source-dir", {"html", "leaks", "summary"}},
    {"--since", {"why", "idle"}},
};

static void refuse_misplaced_options(const Command *command)
{
    for (unsigned i = 0; i < COUNT_OF(limited_options); i++) {
        const char *const *names = limited_options[i].commands;

        if (option_was_given(limited_options[i].option) &&
            text_index_among(command->name, names) < 0)
            fail("%s is for %s%s%s", limited_options[i].option, names[0],
                 names[2] ? text_format(", %s", names[1]) : "",
                 names[1] ? text_format(" and %s", names[2] ?: names[1]) : "");
    }
    if (report_options.as_json + (report_options.format != FORMAT_TEXT) +
            options.generates_suppressions >
        1)
        fail("give only one of --json, --format and --gen-suppressions");
    if (report_options.as_json && !command->is_listing)
        fail("--json is for listings, and %s writes a format of its own", command->name);
    if (command->run == command_pprof && !report_options.output_path && isatty(STDOUT_FILENO))
        fail("pprof's format is not text; name a file with -o");
}

static Request load_two_sides(char **words, unsigned count)
{
    int middle = count == 2 ? -1 : text_index_among("to", (const char *const *)words);
    unsigned before = middle < 0 ? 1 : middle;
    unsigned after = middle < 0 ? 1 : count - middle - 1;

    if (count != 2 && (middle < 0 || !before || !after))
        fail("diff takes two profile files, or several on each side of the word 'to'");
    Input *earlier = input_load_sum(words, before, input_load_moment);
    return (Request){input_load_sum(words + count - after, after, input_load_moment),
                     .earlier = earlier};
}

static Request load(const Command *command, char **words)
{
    unsigned count = g_strv_length(words);

    if (command->operands == TAKES_TWO_SIDES)
        return load_two_sides(words, count);
    if (command->operands == TAKES_FILE_OR_TWO) {
        if (!count || count > 2)
            fail("%s takes one profile file, or two to compare", command->name);
        Input *earlier = count == 2 ? input_load(words[0]) : NULL;
        return (Request){input_load(words[count - 1]), .earlier = earlier};
    }
    if (!count || (count > 1 && command->operands == TAKES_FILE))
        fail("%s takes one profile file%s", command->name,
             command->operands == TAKES_FILES ? " or more" : "");
    if (command->operands == TAKES_FILE_AND_WORDS)
        return (Request){input_load(words[0]), .words = words + 1, .word_count = count - 1};
    if (command->operands == TAKES_FILES)
        return (Request){.input = input_load_sum(words, count, input_load)};
    Input *earlier = report_options.since ? input_load(report_options.since) : NULL;
    return (Request){input_load(words[count - 1]), earlier, words, count - 1};
}

int main(int count, char **arguments)
{
    pointer_namer = &namer_of_debug_info;
    if (count == 2 && g_str_equal(arguments[1], "--serve-names"))
        return name_server_run();
    setlocale(LC_CTYPE, ""); /* For GLib's messages. Numbers stay as the formats need them. */
    options_parse(arguments, list_of_commands());
    char **words = report_options.words;
    const Command *command = take_command(&words);

    refuse_misplaced_options(command);
    view_options.depth =
        report_options.depth == NOT_GIVEN ? command->depth : (unsigned)report_options.depth;
    Request request = load(command, words);
    run_print_limits(platform_log(), &request.input->file.profile.run, "leakwalk-report: ");
    g_auto(Buffer) output = buffer_start();
    int status = command->run(&output.out, &request);
    const char *problem = output_save(report_options.output_path, output.bytes);
    if (problem)
        fail("cannot write %s: %s", report_options.output_path ?: "the output", problem);
    object_symbols_report_missing(report_options.is_verbose);
    view_report_unmatched_rules();
    return status;
}
