#include "native/options/options.h"

#include "core/base/option_values.h"
#include "core/base/run_values.h"
#include "core/base/text.h"
#include "native/host/target.h"

#include <stdlib.h>

#define NATIVE_HOST ((OptionHost){FOR_NATIVE, TARGET_NAME, ADDRESS_MASK, .folder = "."})

enum { MOST_CONTEXTS = 10000000 }; /* A cell has 24 bits for its site. */

static int first_process;

/* The launcher answers --help before it reads the options. */
__attribute__((constructor(101))) static void name_host(void)
{
    option_host = NATIVE_HOST;
}

const char *options_file_of(const char *file, int process)
{
    const char *name = file_name_for_process(file, process);

    return name != file || process == first_process || text_starts_with(file, "/dev/")
               ? name
               : text_format("%s.%d", file, process);
}

static const char *variable_named(const char *name)
{
    return getenv(name);
}

static const char *filled_in(const char *option, const char *pattern)
{
    const char *problem = pattern ? file_name_problem(pattern, variable_named) : NULL;

    if (problem)
        platform_refuse_option(text_format("%s=%s", option, pattern),
                               text_format("That is no file name: %s.", problem));
    return pattern ? options_absolute_path(file_name_fill(pattern, variable_named)) : NULL;
}

void options_read(const char *all)
{
    const char *command_log = NULL;

    options_start(NATIVE_HOST);
    while (*all) {
        size_t length = strcspn(all, OPTION_END);
        const char *argument = text_intern_part(all, length);

        if (text_starts_with(argument, "--first-process="))
            first_process = parse_count(argument, strchr(argument, '=') + 1, 1, INT32_MAX);
        else if (text_starts_with(argument, "--command-log="))
            command_log = strchr(argument, '=') + 1;
        else
            options_take(argument);
        all += length + !!all[length];
    }
    options_settle();
    options.most_contexts = MIN(options.most_contexts, MOST_CONTEXTS);
    options.massif_file = filled_in("--massif-out-file", options.massif_file);
    options.profile_file = filled_in("--profile-file", options.profile_file);
    options.log_file = command_log ?: filled_in("--log-file", options.log_file);
    if (options.massif_file == options.profile_file &&
        !text_starts_with(options.massif_file, "/dev/"))
        platform_refuse_option("--profile-file", "The output files need different names.");
}
