#include "tool/lines_file.h"

#include "base/text.h"
#include "blame/rules.h"
#include "tool/options.h"
#include "watch/watchlist.h"

enum { MOST_BYTES = 1 << 20 };

static HChar *read_text(const HChar *argument, const HChar *path)
{
    SysRes result = VG_(open)(path, VKI_O_RDONLY, 0);
    UWord file = sr_Res(result);
    HChar *text = NEW_ZEROED(HChar, MOST_BYTES + 2);
    SizeT length = 0;

    while (!sr_isError(result) && length <= MOST_BYTES) {
        result = system_call(__NR_read, file, (UWord)(text + length), MOST_BYTES + 1 - length);
        if (sr_Res(result) == 0)
            break;
        length += sr_Res(result);
    }
    if (sr_isError(result))
        options_refuse(argument,
                       text_format("Cannot read %s: %s.", path, VG_(strerror)(sr_Err(result))));
    VG_(close)((Int)file);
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

static HChar *without_quotes(HChar *text)
{
    SizeT length = VG_(strlen)(text);

    if (length < 2 || !VG_(strchr)("'\"", text[0]) || text[length - 1] != text[0])
        return text;
    text[length - 1] = '\0';
    return text + 1;
}

const HChar *take_heap_function_line(HChar *line)
{
    static const HChar option[] = "--heap-fn=";

    return watchlist_add(
        without_quotes(line + (text_starts_with(line, option) ? sizeof option - 1 : 0)));
}

const HChar *take_rule_line(HChar *line)
{
    static const HChar *const names[] = {RULE_NAMES};
    HChar *word = line + (text_starts_with(line, "--") ? 2 : 0);
    SizeT word_length = VG_(strcspn)(word, "= \t");
    RuleKind kind = RULE_ALLOC_FN;
    HChar *pattern = line;

    /* No function has a hyphen after its first word, but for an operator. */
    Bool has_keyword = word != line || (VG_(strcspn)(word, "-:<(") < word_length &&
                                        word[VG_(strcspn)(word, "-:<(")] == '-' &&
                                        !text_starts_with(word, "operator"));
    if (has_keyword) {
        while (kind < COUNT_OF(names) && (VG_(strlen)(names[kind]) != word_length ||
                                          VG_(strncasecmp)(word, names[kind], word_length) != 0))
            kind++;
        if (kind == COUNT_OF(names))
            return "a rule is a pattern, or alloc-fn=, alloc-obj= or ignore-fn= and a pattern";
        pattern = word + word_length + VG_(strspn)(word + word_length, "= \t");
    }
    pattern = without_quotes(pattern);
    if (!*pattern)
        return "the pattern is missing";
    rules_add(kind, pattern);
    return NULL;
}

void lines_file_read(const HChar *argument, const HChar *path, LineTaker take)
{
    static const HChar byte_order_mark[] = "\xef\xbb\xbf";
    HChar *text = read_text(argument, path);
    HChar *next = text + (text_starts_with(text, byte_order_mark) ? sizeof byte_order_mark - 1 : 0);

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
