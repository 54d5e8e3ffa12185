#include "native/observer/heaps/sorts.h"

#include "core/answers/groups.h"
#include "core/base/text.h"

/* A pointer has zeros in it by its seventh byte, and so is no text. */
enum { SHORTEST_TEXT = 8, LONGEST_CHECKED = 64 };

/* Mostly ASCII, and for half of the block at least, so that a record which starts with a name is
 * none. */
static bool is_text(const uint8_t *bytes, size_t size)
{
    size_t length = MIN(MAX(size / 2, SHORTEST_TEXT), LONGEST_CHECKED);
    size_t others = 0;

    for (size_t i = 0; i < length; i++) {
        if (i >= size || (bytes[i] < ' ' && !is_space((char)bytes[i])))
            return false;
        others += bytes[i] > '~';
    }
    return others <= length / 8;
}

void sorts_describe_block(Process *process, const Block *block, const uint8_t *bytes,
                          Origin *origin)
{
    static const char *text;
    uint8_t start[LONGEST_CHECKED];

    text = text ?: text_intern("text");
    if (!bytes && process->read(process, block->start, start, MIN(block->size, sizeof start)))
        bytes = start;
    origin->context = sort_context(
        origin->class, !origin->class && bytes && is_text(bytes, block->size) ? text : NULL,
        block->size);
}
