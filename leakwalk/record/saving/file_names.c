#include "record/saving/file_names.h"

#include "core/base/run_values.h"
#include "core/base/text.h"
#include "core/options/options.h"
#include "record/heap/recording.h"
#include "record/saving/recorder.h"

static int next_number(void)
{
    static int process;
    static int uses;

    uses = process == recording.run.pid ? uses + 1 : 1;
    process = recording.run.pid;
    return uses;
}

const char *file_name_expand(const char *pattern, const char **problem)
{
    if ((*problem = file_name_problem(pattern, process_variable)))
        return NULL;

    Buffer name = buffer_start();
    for (const char *at = pattern; *at; at++) {
        if (*at != '%' || *++at == '%') {
            buffer_add(&name, *at);
        } else if (*at == 'q') {
            const char *variable = at + strlen("q{");

            at = strchr(at, '}');
            print(&name.out, "%s", process_variable(text_intern_part(variable, at - variable)));
        } else {
            print(&name.out, "%d", *at == 'p' ? recording.run.pid : next_number());
        }
    }
    return options_absolute_path(text_finish(&name));
}

bool file_name_has_process(const char *pattern)
{
    for (const char *at = pattern; (at = strchr(at, '%')) && at[1]; at += 2) {
        if (at[1] == 'p')
            return true;
    }
    return false;
}

const char *file_name_quote(const char *path)
{
    Buffer pattern = buffer_start();

    for (; *path; path++)
        print(&pattern.out, "%s%c", *path == '%' ? "%" : "", *path);
    return text_finish(&pattern);
}
