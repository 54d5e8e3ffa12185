#include "record/python/warnings.h"

#include "core/base/text.h"
#include "record/python/versions.h"

void python_warn_of_version(const char *path, unsigned minor)
{
    const char *what = !minor                  ? text_format("is older than 3.%d", PYTHON_OLDEST)
                       : minor > PYTHON_NEWEST ? text_format("is 3.%u", minor)
                                               : text_format("is an unusual build of 3.%u", minor);

    print(platform_log(),
          "Warning: the CPython in %s %s.\n"
          "Only the releases from 3.%d to 3.%d are known, so stacks show its C frames.\n",
          text_escaped(path, ""), what, PYTHON_OLDEST, PYTHON_NEWEST);
}
