#include "report/options/options.h"

#include "core/blame/rule_options.h"
#include "core/options/command_line.h"
#include "report/symbols/debug_files.h"

#include <stdio.h>

static void take_folder(const char *name, const char *argument, const char *folder)
{
    if (!g_file_test(folder, G_FILE_TEST_IS_DIR))
        platform_refuse_option(argument, "There is no such folder.");
    if (g_str_equal(name, "--sysroot")) {
        debug_places.sysroot = folder;
    } else if (g_str_equal(name, "--source-dir")) {
        report_options.source_folder = folder;
    } else {
        debug_places.folders = debug_places.folders ?: NEW_ARRAY(const char *);
        array_add(debug_places.folders, &folder);
    }
}

static void answer_if_question(const char *argument, const char *list_of_commands)
{
    if (g_str_equal(argument, "--version")) {
        puts("leakwalk-report " PACKAGE_VERSION);
        exit(0);
    }
    if (g_str_equal(argument, "--help") || g_str_equal(argument, "-h")) {
        Buffer help = buffer_start();

        options_print_help(&help.out);
        printf("usage: leakwalk-report [COMMAND] [OPTION...] FILE...\n\n%s\n\nOptions:\n%s",
               list_of_commands, buffer_text(&help));
        exit(0);
    }
}

/* The value can be the next argument. Gives the last argument that it used. */
static char **take_option(char **arguments)
{
    const Option *option = option_named(*arguments);

    if (option && option->shape && !strchr(*arguments, '=') && arguments[1])
        options_take(text_format("%s=%s", option->name, *++arguments));
    else
        options_take(*arguments);
    return arguments;
}

void options_parse(char **arguments, const char *list_of_commands)
{
    GPtrArray *words = g_ptr_array_new();
    bool has_options = true;

    options_start((OptionHost){FOR_REPORT, .take_own = take_folder});
    while (*++arguments) {
        if (!has_options || **arguments != '-' || g_str_equal(*arguments, "-")) {
            g_ptr_array_add(words, *arguments);
        } else if (g_str_equal(*arguments, "--")) {
            has_options = false;
        } else {
            answer_if_question(*arguments, list_of_commands);
            arguments = take_option(arguments);
        }
    }
    if (words->len)
        g_ptr_array_add(words, NULL);
    report_options.words = (char **)g_ptr_array_free(words, !words->len);
    report_options.shown_leak_kinds = options.shown_leak_kinds;
    report_options.error_leak_kinds = options.error_leak_kinds;
    report_options.leak_frames = options.leak_frames;
}

void options_apply_to(const Profile *profile)
{
    view_options.skip =
        parse_skip_frames("--skip-frames", report_options.skip_frames, profile->run.target);
}

unsigned options_most_lines(void)
{
    enum { USUAL_LINES = 20 };

    return report_options.most_lines == NOT_GIVEN ? USUAL_LINES : report_options.most_lines;
}
