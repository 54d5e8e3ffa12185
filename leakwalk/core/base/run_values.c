#include "core/base/run_values.h"

#include "core/base/text.h"

enum { PROCESS_MARK = 1 };

/* Where a %q{VARIABLE} that starts here ends, or NULL. */
static const char *variable_end(const char *at)
{
    return text_starts_with(at, "%q{") ? strchr(at, '}') : NULL;
}

static const char *variable_value(const char *at, VariableFinder find)
{
    return find(text_intern_part(at + 3, variable_end(at) - at - 3));
}

const char *file_name_problem(const char *pattern, VariableFinder find)
{
    if (!*pattern)
        return "the name is empty";
    if (*pattern == '~')
        return "the shell did not expand ~; write $HOME in its place";
    for (const char *at = pattern; (at = strchr(at, '%')); at += 2) {
        if (variable_end(at) && !variable_value(at, find))
            return "a variable that it names is not set";
        if (!variable_end(at) && (!at[1] || !strchr("%pn", at[1])))
            return "a % must start %p, %n, %q{VARIABLE} or %%";
    }
    return NULL;
}

const char *file_name_fill(const char *pattern, VariableFinder find)
{
    static unsigned uses;
    Buffer name = buffer_start();

    for (const char *at = pattern; *at; at++) {
        const char *end = variable_end(at);

        if (*at != '%') {
            buffer_add(&name, *at);
        } else if (end) {
            print(&name.out, "%s", variable_value(at, find));
            at = end;
        } else if (*++at == 'n') {
            print(&name.out, "%u", ++uses);
        } else {
            buffer_add(&name, *at == 'p' ? PROCESS_MARK : '%');
        }
    }
    return text_finish(&name);
}

const char *file_name_for_process(const char *filled, int process)
{
    Buffer name = buffer_start();

    for (; *filled; filled++) {
        if (*filled == PROCESS_MARK)
            print(&name.out, "%d", process);
        else
            buffer_add(&name, *filled);
    }
    return text_finish(&name);
}
