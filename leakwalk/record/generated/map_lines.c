#include "record/generated/map_lines.h"

#include "core/base/text.h"

static const char *skip_spaces(const char *at, const char *end)
{
    while (at < end && is_space(*at))
        at++;
    return at;
}

/* Moves past the number and the spaces after it. False unless it has both, and is an address. */
static bool take_number(const char **next, const char *end, Addr *number)
{
    const char *start = skip_spaces(*next, end);

    if (end - start > 2 && start[0] == '0' && to_lower(start[1]) == 'x')
        start += 2;

    const char *at = start;

    for (*number = 0; at < end && !is_space(*at); at++) {
        char digit = to_lower(*at);

        if ((!is_digit(digit) && (digit < 'a' || digit > 'f')) || *number > ~(Addr)0 / 16)
            return false;
        *number = 16 * *number + (is_digit(digit) ? digit - '0' : digit - 'a' + 10);
    }
    *next = skip_spaces(at, end);
    return start < at && at < end;
}

/* The line is at the reader's offset. */
static void take_line(MapReader *reader, const char *line, const char *end)
{
    const char *name = line;
    Addr start, size;

    while (end > line && is_space(end[-1]))
        end--;
    if (take_number(&name, end, &start) && take_number(&name, end, &size) && size &&
        size - 1 <= ~start)
        reader->visit(
            &(MapLine){start, start + (size - 1), reader->offset + (name - line), end - name});
}

void map_lines_read(MapReader *reader, ULong end)
{
    char *buffer = reader->buffer;

    while (reader->offset < end) {
        size_t count =
            reader->read(reader->offset, buffer, MIN(end - reader->offset, MAP_LONGEST_LINE));
        size_t done = 0;

        for (size_t at = 0; at < count; at++) {
            if (buffer[at] != '\n' && at - done < MAP_LONGEST_LINE - 1)
                continue;
            if (!reader->is_in_long_line)
                take_line(reader, buffer + done, buffer + at);
            reader->is_in_long_line = buffer[at] != '\n';
            reader->offset += at + 1 - done;
            done = at + 1;
        }
        if (!done)
            return;
    }
}
