#include "core/base/option_values.h"

#include "core/base/text.h"

unsigned parse_choice(const char *argument, const char *value, const char *const *choices)
{
    int index = text_index_among(value, choices);
    const char *valid = choices[0];

    if (index >= 0)
        return index;
    for (unsigned i = 1; choices[i]; i++)
        valid = text_format("%s%s%s", valid, choices[i + 1] ? ", " : " or ", choices[i]);
    platform_refuse_option(argument, text_format("'%s' is not valid here. Use %s.", value, valid));
}

unsigned parse_set(const char *argument, const char *value, const char *names)
{
    unsigned set;

    if (!text_to_set(value, names, &set))
        platform_refuse_option(argument, text_format("Give all, none, or some of %s.", names));
    return set;
}

ULong parse_size(const char *argument, const char *value)
{
    ULong bytes;

    if (!text_to_size(value, &bytes))
        platform_refuse_option(
            argument, "Give a whole number of bytes above 0, such as 4096, 512K, 10M or 1G.");
    return bytes;
}

static char *read_text(const char *argument, const char *path)
{
    enum { MOST_BYTES = 1 << 20 };
    char *text = NEW_ZEROED(char, MOST_BYTES + 2);
    size_t length = platform_read_option_file(argument, path, text, MOST_BYTES + 1);

    if (length > MOST_BYTES)
        platform_refuse_option(argument, "The file can be at most 1 MiB.");
    if (strlen(text) != length)
        platform_refuse_option(argument,
                               "The file holds NUL bytes. Save it as UTF-8 text, not as UTF-16.");
    return text;
}

/* A # inside a name, as in a lambda's, starts no comment. */
static char *without_comment(char *line)
{
    for (char *at = line; *at; at++) {
        if (*at == '#' && (at == line || is_space(at[-1])))
            *at = '\0';
    }
    return text_trim(line);
}

char *without_quotes(char *text)
{
    size_t length = strlen(text);

    if (length < 2 || !strchr("'\"", text[0]) || text[length - 1] != text[0])
        return text;
    text[length - 1] = '\0';
    return text + 1;
}

void parse_lines_file(const char *argument, const char *path, LineTaker take)
{
    char *text = read_text(argument, path);
    char *next = text + (text_starts_with(text, BYTE_ORDER_MARK) ? sizeof BYTE_ORDER_MARK - 1 : 0);

    for (unsigned number = 1; *next; number++) {
        char *line = next;
        char *end = line + strcspn(line, "\r\n");

        next = end + (text_starts_with(end, "\r\n") ? 2 : *end != '\0');
        *end = '\0';
        line = without_comment(line);
        const char *problem = *line ? take(line) : NULL;
        if (problem)
            platform_refuse_option(argument,
                                   text_format("%s, line %u: %s.", path, number, problem));
    }
    platform_release(text);
}
