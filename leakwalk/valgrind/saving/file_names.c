#include "record/saving/file_names.h"

#include "core/base/run_values.h"
#include "core/base/text.h"
#include "valgrind/options/options.h"
#include "valgrind/platform/valgrind_api.h"

static const HChar *variable_named(const HChar *name)
{
    return VG_(getenv)(name);
}

const HChar *file_name_expand(const HChar *pattern, const HChar **problem)
{
    if ((*problem = file_name_problem(pattern, variable_named)))
        return NULL;

    /* Under a made-up root, the core leaves a relative name for us to anchor. */
    HChar *expanded = VG_(expand_file_name)("file name", text_format("/%s", pattern));
    const HChar *path = options_absolute_path(expanded + 1);
    VG_(free)(expanded);
    return path;
}
