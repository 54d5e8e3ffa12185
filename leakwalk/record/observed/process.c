#include "record/observed/process.h"

#include "core/base/text.h"

/* No piece crosses a page, so the text may end just before one that cannot be read. */
const char *process_string(Process *process, Addr start, size_t most)
{
    char piece[64];
    Buffer text = buffer_start();

    for (size_t done = 0, count; done < most; done += count) {
        count = MIN(sizeof piece - (start + done) % sizeof piece, most - done);
        if (!process->read(process, start + done, piece, count))
            break;
        for (size_t i = 0; i < count; i++) {
            if (!piece[i])
                return text_finish(&text);
            buffer_add(&text, piece[i]);
        }
    }
    buffer_destroy(&text);
    return NULL;
}
