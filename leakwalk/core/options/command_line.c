#include "core/options/command_line.h"

#include "core/base/option_values.h"
#include "core/base/text.h"
#include "core/model/heuristics.h"
#include "core/model/leak_kinds.h"
#include "core/options/report_options.h"

static bool *given; /* By row. */

static bool is_named(const char *argument, const char *name)
{
    size_t length = strcspn(argument, "=");

    return name && strncmp(name, argument, length) == 0 && !name[length];
}

static const Option *row_for(const char *argument, unsigned programs)
{
    for (const Option *option = option_table; option < option_table + option_count; option++) {
        if (!(option->flags & programs))
            continue;
        if (is_named(argument, option->name) || is_named(argument, option->short_name))
            return option;
    }
    return NULL;
}

const Option *option_named(const char *argument)
{
    return row_for(argument, option_host.program);
}

bool option_is_of_command(const char *argument)
{
    return row_for(argument, OPTION_IS_OF_COMMAND);
}

static void store(const Option *option, const char *argument, const char *value)
{
    if (option->boolean)
        *option->boolean = parse_choice(argument, value, (const char *[]){"no", "yes", NULL});
    else if (option->number)
        *option->number = parse_count(argument, value, option->least, option->most);
    else if (option->choice)
        *option->choice = parse_choice(argument, value, option->choices);
    else if (option->leak_kinds)
        *option->leak_kinds = parse_set(argument, value, leak_kind_list());
    else if (option->heuristics)
        *option->heuristics = heuristics_parse(argument, value);
    else if (option->size)
        *option->size = parse_size(argument, value);
    else if (option->text)
        *option->text = value;
    else if (option->take)
        option->take(argument, value);
    else
        option_host.take_own(option->name, argument, value);
}

bool option_accepts(const Option *option, const char *value)
{
    unsigned set;

    if (option->choices)
        return text_index_among(value, option->choices) >= 0;
    return option->leak_kinds ? text_to_set(value, leak_kind_list(), &set)
                              : heuristics_from_text(value, &set);
}

void options_start(OptionHost host)
{
    option_host = host;
    options = (Options){.heap = true, .as_typed = host.program == FOR_NATIVE ? "--native" : NULL};
    report_options = (ReportOptions){.measure = NOT_GIVEN,
                                     .depth = NOT_GIVEN,
                                     .most_lines = NOT_GIVEN,
                                     .most_growth = NOT_GIVEN,
                                     .most_line_growth = NOT_GIVEN};
    platform_release(given);
    given = NEW_ZEROED(bool, option_count);
    for (const Option *option = option_table; option < option_table + option_count; option++) {
        if (option->initial && option->flags & host.program)
            store(option, option->name, option->initial);
    }
}

static const char *why_not_native(const char *argument)
{
    static const struct {
        const char *pattern, *instead;
    } hints[] = {{"--vgdb*", "use --ask"},
                 {"--xtree-memory*", "give --profile-file, and run leakwalk-report callgrind"},
                 {"--xml*", "give --profile-file, and run leakwalk-report leaks --json"}};

    for (unsigned i = 0; i < COUNT_OF(hints); i++) {
        if (text_matches(argument, hints[i].pattern))
            return text_format("That needs Valgrind. Leave out --native, or %s.", hints[i].instead);
    }
    if (row_for(argument, FOR_TOOL))
        return "That needs Valgrind, so leave out --native.";
    return "--native has no such option; --native --help lists those that it has. For one that "
           "needs Valgrind, leave out --native.";
}

void options_add_as_typed(const char *argument)
{
    options.as_typed =
        options.as_typed ? text_format("%s %s", options.as_typed, argument) : text_intern(argument);
}

void options_take(const char *argument)
{
    const Option *option = option_named(argument);
    const char *sign = strchr(argument, '=');

    if (!option)
        platform_refuse_option(argument, option_host.program == FOR_NATIVE
                                             ? why_not_native(argument)
                                             : "Unknown option; try --help.");
    if (sign && !option->shape)
        platform_refuse_option(argument, "That option takes no value.");
    if (!sign && option->shape)
        platform_refuse_option(
            argument, text_format("Give a value, as in %s=%s.", option->name, option->shape));
    store(option, argument, sign ? text_intern(sign + 1) : "yes");
    given[option - option_table] = true;
    if (sign && !(option->flags & OPTION_IS_HIDDEN))
        options_add_as_typed(argument);
}

bool option_was_given(const char *name)
{
    const Option *option = option_named(name);

    return option && given[option - option_table];
}
