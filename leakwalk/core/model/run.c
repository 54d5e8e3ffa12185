#include "output/run.h"

#include "base/text.h"

Run profiled_run;

/* A lambda is "{lambda()#1}", and reads better with an underscore than with an escape. */
const HChar *without_comment_sign(const HChar *text)
{
    XArray *characters = NEW_ARRAY(HChar);

    for (; *text; text++) {
        Bool numbers_lambda = *text == '#' && text[1 + VG_(strspn)(text + 1, "0123456789")] == '}';

        VG_(addToXA)(characters, numbers_lambda ? "_" : text);
    }
    return text_escaped(text_finish(characters), "#");
}

void run_write_command(OutputFile *file)
{
    file_printf(file, "cmd: %s\n", without_comment_sign(profiled_run.command));
}
