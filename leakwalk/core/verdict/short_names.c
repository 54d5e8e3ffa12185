#include "core/verdict/short_names.h"

#include "core/base/text.h"

enum { LONGEST_PARAMETERS = 40 };

static bool ends_with(const Buffer *buffer, const char *end)
{
    size_t length = strlen(end);
    size_t count = array_size(buffer->bytes);

    return count >= length && !memcmp(array_at(buffer->bytes, count - length), end, length);
}

/* A bracket that follows a space is the sentence's own, or opens Rust's "<Type as Trait>". After
 * a dot it is a name, such as Python's <locals> or Java's <init>. */
static bool follows_name(const Buffer *line)
{
    const char *last = array_last(line->bytes);

    return last && !strchr(" <:(.", *last) && !ends_with(line, "operator");
}

/* The partner of the bracket at `at`, on the same line. NULL if it has none. */
static const char *closing_of(const char *at, char closing)
{
    char opening = *at;

    for (int depth = 0; *at && *at != '\n'; at++) {
        depth += (*at == opening) - (*at == closing && at[-1] != '-');
        if (!depth)
            return at;
    }
    return NULL;
}

/* Takes " (in /path/object)", and gives its last character. An address has the name already. */
static const char *add_object(Buffer *line, const char *at, const char *end)
{
    const char *name = text_file_name(text_intern_part(at, end - at));
    const char *text = buffer_text(line);
    const char *word = strrchr(text, ' ') ? strrchr(text, ' ') + 1 : text;

    if (!text_starts_with(word, text_format("%s+0x", name)))
        print(&line->out, " (in %s)", name);
    return end;
}

/* `open` is where the line has a list of parameters, whose end has just come. */
static void end_parameters(Buffer *line, size_t open)
{
    if (array_size(line->bytes) - open > LONGEST_PARAMETERS) {
        array_truncate(line->bytes, open);
        print(&line->out, "(...");
    }
}

void print_with_short_names(Output *out, const char *text)
{
    Buffer line = buffer_start();
    const char *parameters_end = NULL;
    size_t parameters_start = 0;

    for (const char *at = text, *end; *at; at++) {
        if (text_starts_with(at, " (in /") && (end = closing_of(at + 1, ')'))) {
            at = add_object(&line, at, end);
            continue;
        }
        if (text_starts_with(at, "[abi:") && (end = closing_of(at, ']'))) {
            at = end;
            continue;
        }
        if (*at == '<' && follows_name(&line) && (end = closing_of(at, '>'))) {
            buffer_add(&line, '<');
            at = end;
        } else if (*at == '(' && follows_name(&line) && (!parameters_end || at > parameters_end)) {
            parameters_end = closing_of(at, ')');
            parameters_start = array_size(line.bytes);
        } else if (at == parameters_end) {
            end_parameters(&line, parameters_start);
        }
        buffer_add(&line, *at);
    }
    print(out, "%s", buffer_text(&line));
    buffer_destroy(&line);
}
