#include "core/blame/rule_options.h"

#include "core/base/option_values.h"
#include "core/base/text.h"
#include "core/model/run.h"

enum { MOST_SKIPPED = 200 };

static const char *const blame_names[] = {"caller", "user", NULL};
static const char *const no_or_yes[] = {"no", "yes", NULL};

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
    return parse_choice(argument, value, blame_names);
}

unsigned parse_skip_frames(const char *argument, const char *value, const char *own_target)
{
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

static const char *change_setting(const char *name, const char *value)
{
    ULong count;

    if (strcmp(name, "skip-wrappers") == 0) {
        if (text_index_among(value, no_or_yes) < 0)
            return "skip-wrappers is no or yes";
        view_options.skips_wrappers = text_index_among(value, no_or_yes);
    } else if (strcmp(name, "blame") == 0) {
        if (text_index_among(value, blame_names) < 0)
            return "blame is caller or user";
        view_options.blame = view_options.list_blame = text_index_among(value, blame_names);
    } else if (strcmp(name, "skip-frames") == 0) {
        if (!text_to_number(value, MOST_SKIPPED, &count))
            return text_format("skip-frames is a number from 0 to %d", MOST_SKIPPED);
        view_options.skip = count;
    } else {
        return "a rule starts with alloc-fn, alloc-obj, ignore-fn, skip-wrappers, skip-frames, "
               "blame or remove";
    }
    return NULL;
}

static const char *remove_rule(const char *pattern)
{
    bool was_there = rules_remove(RULE_ALLOC_FN, pattern);

    was_there |= rules_remove(RULE_ALLOC_OBJ, pattern);
    return was_there
               ? NULL
               : "no alloc-fn or alloc-obj has that pattern, and an ignore-fn cannot be undone";
}

const char *rule_change(char *request, bool can_ignore)
{
    char *name = request + strspn(request, "-");
    char *end = name + strcspn(name, "= \t");
    const char *value = without_quotes(end + strspn(end, "= \t"));

    *end = '\0';
    int kind = text_index_among(name, (const char *[]){RULE_NAMES, NULL});
    if (kind < 0)
        return strcmp(name, "remove") == 0 ? remove_rule(value) : change_setting(name, value);
    if (!*value)
        return "the pattern is missing";
    if (kind == RULE_IGNORE_FN && !can_ignore)
        return "this run can be given an ignore-fn only at its start";
    rules_remove(kind, value);
    rules_add(kind, value);
    return NULL;
}

void rule_list_all(Output *out)
{
    print(out, "blame=%s", blame_names[view_options.list_blame]);
    if (view_options.blame != view_options.list_blame)
        print(out, " (but %s in files)", blame_names[view_options.blame]);
    print(out, "\nskip-wrappers=%s\nskip-frames=%u\n", no_or_yes[view_options.skips_wrappers],
          view_options.skip);
    view_try_rules();
    rules_list(out);
}
