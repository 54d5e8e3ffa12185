#include "valgrind/saving/file_names.h"

#include "core/base/text.h"
#include "valgrind/options/options.h"

static const HChar *problem_with(const HChar *pattern)
{
    if (!*pattern)
        return "the name is empty";
    if (*pattern == '~')
        return "the shell did not expand ~; write $HOME in its place";
    for (const HChar *at = pattern; (at = VG_(strchr)(at, '%')); at += 2) {
        const HChar *end = text_starts_with(at, "%q{") ? VG_(strchr)(at, '}') : NULL;

        if (end && !VG_(getenv)(text_intern_part(at + 3, end - at - 3)))
            return "a variable that it names is not set";
        if (!end && (!at[1] || !VG_(strchr)("%pn", at[1])))
            return "a % must start %p, %n, %q{VARIABLE} or %%";
    }
    return NULL;
}

const HChar *file_name_expand(const HChar *pattern, const HChar **problem)
{
    if ((*problem = problem_with(pattern)))
        return NULL;

    /* Under a made-up root, the core leaves a relative name for us to anchor. */
    HChar *expanded = VG_(expand_file_name)("file name", text_format("/%s", pattern));
    const HChar *path = options_absolute_path(expanded + 1);
    VG_(free)(expanded);
    return path;
}
