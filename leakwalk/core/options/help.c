/* --help, in the form of Valgrind's. The shells' completion reads it. */
#include "core/base/text.h"
#include "core/options/command_line.h"

enum { HELP_COLUMN = 30, LINE_WIDTH = 80 };

static size_t pad(Output *out, size_t column, size_t wanted)
{
    for (; column < wanted; column++)
        print(out, " ");
    return column;
}

static void print_wrapped(Output *out, size_t column, const char *text)
{
    while (*text) {
        size_t length = strcspn(text, " ");

        if (column + 1 + length > LINE_WIDTH) {
            print(out, "\n");
            column = 0;
        }
        column = pad(out, column, MAX(column + 1, HELP_COLUMN)) + length;
        out->write(out, text, length);
        text += length + (text[length] == ' ');
    }
    print(out, "\n");
}

static void print_option(Output *out, const Option *option)
{
    const char *form = option->name;

    if (option->short_name)
        form = text_format("%s, %s", option->short_name, form);
    if (option->shape)
        form = text_format("%s=%s", form, option->shape);
    form = text_format("    %s ", form);
    print(out, "%s", form);
    print_wrapped(out, strlen(form),
                  option->initial ? text_format("%s [%s]", option->help, option->initial)
                                  : option->help);
}

static void print_options(Output *out, bool hidden)
{
    unsigned shown = option_host.program;
    const char *heading = NULL;

    if (option_host.program == FOR_TOOL) /* Its help is also that of the leakwalk command. */
        shown |= OPTION_IS_OF_COMMAND;
    for (const Option *option = option_table; option < option_table + option_count; option++) {
        if (!option->name)
            heading = option->help;
        if (!(option->flags & shown) || hidden != !!(option->flags & OPTION_IS_HIDDEN))
            continue;
        if (heading)
            print(out, "  %s:\n", heading);
        heading = NULL;
        print_option(out, option);
    }
}

void options_print_help(Output *out)
{
    if (option_host.program == FOR_NATIVE)
        print(out, "usage: leakwalk --native [OPTION...] PROGRAM [ARGUMENT...]\n"
                   "       leakwalk --native [OPTION...] --pid=PID\n"
                   "       leakwalk --inspect [OPTION...] --pid=PID\n"
                   "       leakwalk --inspect [OPTION...] --core=FILE [PROGRAM]\n"
                   "       leakwalk --ask=PID QUESTION...\n"
                   "       leakwalk --top=PID\n\n"
                   "Records the heap at native speed, with no Valgrind. Stacks are inferred.\n\n");
    print_options(out, false);
    if (option_host.program == FOR_TOOL) /* Valgrind lists these. */
        return;
    print(out, "  about leakwalk:\n");
    print_option(out, &(Option){"--help", .help = "print this", .short_name = "-h"});
    print_option(out, &(Option){"--version", .help = "print the version"});
}

void options_print_hidden(Output *out)
{
    print_options(out, true);
}
