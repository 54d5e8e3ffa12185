#include "record/saving/file_names.h"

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

/* `at` follows a %. Gives the last character of what it starts. */
static const char *expand_one(Output *out, const char *at, const char **problem)
{
    const char *end = text_starts_with(at, "q{") ? strchr(at, '}') : NULL;
    const char *value = end ? process_variable(text_intern_part(at + 2, end - at - 2)) : NULL;

    if (value)
        print(out, "%s", value);
    else if (end)
        *problem = "a variable that it names is not set";
    else if (*at == 'p' || *at == 'n')
        print(out, "%d", *at == 'p' ? recording.run.pid : next_number());
    else if (*at == '%')
        print(out, "%%");
    else
        *problem = "a % must start %p, %n, %q{VARIABLE} or %%";
    return end ?: at;
}

const char *file_name_expand(const char *pattern, const char **problem)
{
    Buffer name = buffer_start();

    *problem = !*pattern         ? "the name is empty"
               : *pattern == '~' ? "the shell did not expand ~; write $HOME in its place"
                                 : NULL;
    for (const char *at = pattern; !*problem && *at; at++) {
        if (*at == '%')
            at = expand_one(&name.out, at + 1, problem);
        else
            buffer_add(&name, *at);
    }

    const char *path = text_finish(&name);
    return *problem ? NULL : options_absolute_path(path);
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

const char *file_name_for_shell(const char *path)
{
    const char *start = options_absolute_path("");

    if (text_starts_with(path, start) && path[strlen(start)] != '-')
        path += strlen(start);
    if (!strpbrk(path, " !\"#$&'()*;<>?[\\]^`{|}~"))
        return text_escaped(path, "");

    Buffer word = buffer_start();

    buffer_add(&word, '\'');
    for (; *path; path++)
        print(&word.out, "%s%c", *path == '\'' ? "'\\'" : "", *path);
    buffer_add(&word, '\'');
    return text_escaped(text_finish(&word), "");
}
