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

int parse_count(const char *argument, const char *value, ULong least, ULong most)
{
    ULong count;

    if (!text_to_number(value + (*value == '+'), most, &count) || count < least)
        platform_refuse_option(argument,
                               text_format("Give a number from %llu to %llu.", least, most));
    return (int)count;
}

ULong parse_size(const char *argument, const char *value)
{
    ULong bytes;

    if (!text_to_size(value, &bytes))
        platform_refuse_option(
            argument, "Give a whole number of bytes above 0, such as 4096, 512K, 10M or 1G.");
    return bytes;
}

/* Digits with an optional point. Negative if the text is anything else. */
static double decimal_of(const char *text)
{
    enum { MOST_DIGITS = 100 }; /* So that nothing overflows. */
    const char *point = strchr(text, '.');
    double digits = 0;
    double divisor = 1;

    if (!strpbrk(text, "0123456789") || strlen(text) > MOST_DIGITS)
        return -1;
    for (const char *at = text + (*text == '+'); *at; at++) {
        if (at == point)
            continue;
        if (!is_digit(*at))
            return -1;
        digits = digits * 10 + (*at - '0');
        divisor *= point && at > point ? 10 : 1;
    }
    return digits / divisor;
}

double parse_percentage(const char *argument, const char *value)
{
    double percent = decimal_of(value);

    if (percent < 0 || percent > 100)
        platform_refuse_option(argument, "Give a percentage, from 0.0 to 100.0.");
    return percent;
}

unsigned parse_milliseconds(const char *argument, const char *seconds)
{
    double milliseconds = decimal_of(seconds) * 1000 + 0.5; /* The cast then rounds it. */

    if (milliseconds < 10 || milliseconds >= 1e9 + 1)
        platform_refuse_option(argument, "Give a number of seconds, from 0.01 to 1000000.");
    return (unsigned)milliseconds;
}

Addr parse_mask(const char *argument, const char *value)
{
    ULong mask;

    if (!text_to_integer(value, ~0ULL, &mask) || !(Addr)mask)
        platform_refuse_option(argument, "Give the bits of a word that are the address, such as "
                                         "0x0000ffffffffffff.");
    return (Addr)mask;
}

/* Valgrind catches these even when the program has no handler, and has no use for them itself.
 * Their numbers are the same on every target. */
int parse_signal(const char *argument, const char *value)
{
    enum { FIRST_REAL_TIME = 34, LAST_REAL_TIME = 63 };
    static const struct {
        const char *name;
        int number;
    } signals[] = {{"USR1", 10}, {"USR2", 12}, {"HUP", 1}, {"INT", 2}, {"QUIT", 3}, {"TERM", 15}};
    const char *name = strncasecmp(value, "SIG", 3) == 0 ? value + 3 : value;
    ULong number;
    bool is_number = text_to_number(value, LAST_REAL_TIME, &number);

    if (is_number && number >= FIRST_REAL_TIME)
        return (int)number;
    for (unsigned i = 0; i < COUNT_OF(signals); i++) {
        if (is_number ? (int)number == signals[i].number : !strcasecmp(name, signals[i].name))
            return signals[i].number;
    }
    platform_refuse_option(argument,
                           "Use SIGUSR1, SIGUSR2, SIGHUP, SIGINT, SIGQUIT, SIGTERM, or the number "
                           "of a real-time signal from 34 to 63.");
}

/* A # inside a name, as in a lambda's, starts no comment. */
char *without_comment(char *line)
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

TypedFile typed_file_open(const char *argument, const char *path, unsigned most_mib)
{
    size_t most_bytes = (size_t)most_mib << 20;
    char *text = platform_resize(NULL, most_bytes + 1); /* Only what is read is ever touched. */
    size_t length = platform_read_option_file(argument, path, text, most_bytes + 1);

    if (length > most_bytes)
        platform_refuse_option(argument, text_format("The file can be at most %u MiB.", most_mib));
    text[length] = '\0';
    if (strlen(text) != length)
        platform_refuse_option(argument,
                               "The file holds NUL bytes. Save it as UTF-8 text, not as UTF-16.");
    return (TypedFile){argument, path, text, text, 0};
}

char *typed_file_next(TypedFile *file)
{
    while (*file->unread) {
        char *line = file->unread;
        char *end = line + strcspn(line, "\r\n");

        file->unread = end + (text_starts_with(end, "\r\n") ? 2 : *end != '\0');
        file->line_number++;
        *end = '\0';
        if (text_starts_with(line, BYTE_ORDER_MARK)) /* On any line, if files were joined. */
            line += sizeof BYTE_ORDER_MARK - 1;
        line = text_trim(line);
        if (*line && *line != '#')
            return line;
    }
    platform_release(file->text);
    return NULL;
}

void typed_file_check(const TypedFile *file, const char *problem)
{
    if (problem)
        platform_refuse_option(file->argument, text_format("%s, line %u: %s.", file->path,
                                                           file->line_number, problem));
}

void parse_lines_file(const char *argument, const char *path, LineTaker take)
{
    TypedFile file = typed_file_open(argument, path, 1);

    for (char *line; (line = typed_file_next(&file));)
        typed_file_check(&file, take(without_comment(line)));
}
