#include "record/saving/inheritance.h"

#include "core/base/text.h"
#include "core/options/options.h"
#include "core/saving/file.h"
#include "record/heap/recording.h"

static Inheritance unshared;
volatile Inheritance *inheritance = &unshared;

/* A rename would not do. A process that has dropped root may write the file and not its folder, and
 * the file must keep its mode, its owner and any link to it. */
bool inheritance_claim(unsigned file, const char *path)
{
    int writer = inheritance->writers[file];

    if (!writer || writer == recording.run.pid || !file_exists(path))
        return true;

    const char *copy = file_usable_path(text_format("%s.%d", path, writer));
    const char *problem = file_copy(path, copy);

    if (problem) {
        print(platform_log(),
              "Warning: cannot copy the file of an ended parent to %s: %s. This process adds its "
              "number to the name.\n",
              text_escaped(copy, ""), problem);
        return false;
    }
    inheritance->writers[file] = 0;
    if (!options.is_quiet)
        print(platform_log(),
              "Note: this process takes over the file of process %d, which has ended. What that "
              "wrote is kept in %s.\n",
              writer, text_escaped(copy, ""));
    return true;
}
