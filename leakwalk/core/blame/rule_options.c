#include "blame/rule_options.h"

#include "base/option_values.h"
#include "base/text.h"

void parse_rule(const HChar *argument, RuleKind kind, const HChar *pattern)
{
    if (!*pattern)
        options_refuse(argument, "Give a name, or a pattern with * and ?.");
    rules_add(kind, pattern);
}

static const HChar *take_rule_line(HChar *line)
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

void parse_rules_file(const HChar *argument, const HChar *path)
{
    parse_lines_file(argument, path, take_rule_line);
}

Blame parse_blame(const HChar *argument, const HChar *value)
{
    return parse_choice(argument, value, (const HChar *[]){"caller", "user", NULL});
}

UInt parse_skip_frames(const HChar *argument, const HChar *value, const HChar *own_target)
{
    enum { MOST_SKIPPED = 200 };
    static const HChar *const targets[] = {TARGET_NAMES, NULL};
    HChar *list = VG_(strdup)("skip list", value);
    ULong count = 0;
    Bool has_own = False;

    for (HChar *item = list, *next; item; item = next) {
        const HChar *target = NULL;
        ULong number;

        if ((next = VG_(strchr)(item, ',')))
            *next++ = '\0';
        HChar *colon = VG_(strchr)(item, ':');
        if (colon) {
            *colon = '\0';
            target = targets[parse_choice(argument, text_trim(item), targets)];
            item = colon + 1;
        }
        if (!text_to_number(text_trim(item), MOST_SKIPPED, &number))
            options_refuse(
                argument,
                text_format("'%s' is not a number from 0 to %d. Give N, TARGET:N or a list "
                            "of those; the targets are amd64, x86, arm and arm64.",
                            item, MOST_SKIPPED));
        Bool is_own = target && VG_(strcmp)(target, own_target) == 0;
        if (is_own || (!target && !has_own))
            count = number;
        has_own |= is_own;
    }
    VG_(free)(list);
    return count;
}
