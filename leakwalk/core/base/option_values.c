#include "base/option_values.h"

#include "base/text.h"

UInt parse_choice(const HChar *argument, const HChar *value, const HChar *const *choices)
{
    const HChar *valid = choices[0];

    for (UInt i = 0; choices[i]; i++) {
        if (VG_(strcmp)(value, choices[i]) == 0)
            return i;
        if (i > 0)
            valid = text_format("%s%s%s", valid, choices[i + 1] ? ", " : " or ", choices[i]);
    }
    options_refuse(argument, text_format("'%s' is not valid here. Use %s.", value, valid));
}

ULong parse_size(const HChar *argument, const HChar *value)
{
    ULong bytes;

    if (!text_to_size(value, &bytes))
        options_refuse(argument,
                       "Give a whole number of bytes above 0, such as 4096, 512K, 10M or 1G.");
    return bytes;
}

static HChar *read_text(const HChar *argument, const HChar *path)
{
    enum { MOST_BYTES = 1 << 20 };
    HChar *text = NEW_ZEROED(HChar, MOST_BYTES + 2);
    SizeT length = options_read_file(argument, path, text, MOST_BYTES + 1);

    if (length > MOST_BYTES)
        options_refuse(argument, "The file can be at most 1 MiB.");
    if (VG_(strlen)(text) != length)
        options_refuse(argument, "The file holds NUL bytes. Save it as UTF-8 text, not as UTF-16.");
    return text;
}

/* A # inside a name, as in a lambda's, starts no comment. */
static HChar *without_comment(HChar *line)
{
    for (HChar *at = line; *at; at++) {
        if (*at == '#' && (at == line || VG_(isspace)(at[-1])))
            *at = '\0';
    }
    return text_trim(line);
}

HChar *without_quotes(HChar *text)
{
    SizeT length = VG_(strlen)(text);

    if (length < 2 || !VG_(strchr)("'\"", text[0]) || text[length - 1] != text[0])
        return text;
    text[length - 1] = '\0';
    return text + 1;
}

void parse_lines_file(const HChar *argument, const HChar *path, LineTaker take)
{
    HChar *text = read_text(argument, path);
    HChar *next = text + (text_starts_with(text, BYTE_ORDER_MARK) ? sizeof BYTE_ORDER_MARK - 1 : 0);

    for (UInt number = 1; *next; number++) {
        HChar *line = next;
        HChar *end = line + VG_(strcspn)(line, "\r\n");

        next = end + (text_starts_with(end, "\r\n") ? 2 : *end != '\0');
        *end = '\0';
        line = without_comment(line);
        const HChar *problem = *line ? take(line) : NULL;
        if (problem)
            options_refuse(argument, text_format("%s, line %u: %s.", path, number, problem));
    }
    VG_(free)(text);
}
