#include "core/formats/heading.h"

#include "core/base/text.h"

/* A lambda is "{lambda()#1}", and reads better with an underscore than with an escape. */
const char *without_comment_sign(const char *text)
{
    if (!strchr(text, '#'))
        return text_escaped(text, "");

    Buffer buffer = buffer_start();
    for (; *text; text++) {
        bool numbers_lambda = *text == '#' && text[1 + strspn(text + 1, "0123456789")] == '}';

        buffer_add(&buffer, (char)(numbers_lambda ? '_' : *text));
    }
    return text_escaped(text_finish(&buffer), "#");
}

void heading_write_command(Output *out, const Run *run)
{
    print(out, "cmd: %s\n", without_comment_sign(run->command));
}
