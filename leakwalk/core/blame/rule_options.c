#include "core/blame/rule_options.h"

#include "core/base/option_values.h"
#include "core/base/text.h"
#include "core/model/run.h"

void parse_rule(const char *argument, RuleKind kind, const char *pattern)
{
    if (!*pattern)
        platform_refuse_option(argument, "Give a name, or a pattern with * and ?.");
    rules_add(kind, pattern);
}

static const char *take_rule_line(char *line)
{
    static const char *const names[] = {RULE_NAMES};
    char *word = line + (text_starts_with(line, "--") ? 2 : 0);
    size_t word_length = strcspn(word, "= \t");
    RuleKind kind = RULE_ALLOC_FN;
    char *pattern = line;

    /* No function has a hyphen after its first word, but for an operator. */
    bool has_keyword =
        word != line || (strcspn(word, "-:<(") < word_length &&
                         word[strcspn(word, "-:<(")] == '-' && !text_starts_with(word, "operator"));
    if (has_keyword) {
        while (kind < COUNT_OF(names) && (strlen(names[kind]) != word_length ||
                                          strncasecmp(word, names[kind], word_length) != 0))
            kind++;
        if (kind == COUNT_OF(names))
            return "a rule is a pattern, or alloc-fn=, alloc-obj= or ignore-fn= and a pattern";
        pattern = word + word_length + strspn(word + word_length, "= \t");
    }
    pattern = without_quotes(pattern);
    if (!*pattern)
        return "the pattern is missing";
    rules_add(kind, pattern);
    return NULL;
}

void parse_rules_file(const char *argument, const char *path)
{
    parse_lines_file(argument, path, take_rule_line);
}

Blame parse_blame(const char *argument, const char *value)
{
    return parse_choice(argument, value, (const char *[]){"caller", "user", NULL});
}

unsigned parse_skip_frames(const char *argument, const char *value, const char *own_target)
{
    enum { MOST_SKIPPED = 200 };
    char *list = text_copy(value);
    ULong count = 0;
    bool has_own = false;

    for (char *item = list, *next; item; item = next) {
        const char *target = NULL;
        ULong number;

        if ((next = strchr(item, ',')))
            *next++ = '\0';
        char *colon = strchr(item, ':');
        if (colon) {
            *colon = '\0';
            target = target_names[parse_choice(argument, text_trim(item), target_names)];
            item = colon + 1;
        }
        if (!text_to_number(text_trim(item), MOST_SKIPPED, &number))
            platform_refuse_option(
                argument,
                text_format("'%s' is not a number from 0 to %d. Give N, TARGET:N or a list "
                            "of those; the targets are amd64, x86, arm and arm64.",
                            item, MOST_SKIPPED));
        bool is_own = target && strcmp(target, own_target) == 0;
        if (is_own || (!target && !has_own))
            count = number;
        has_own |= is_own;
    }
    platform_release(list);
    return count;
}
