#include "core/blame/rules.h"

#include "core/base/text.h"
#include "core/blame/libraries.h"
#include "core/blame/names.h"
#include "core/blame/wrappers.h"

typedef struct {
    RuleKind kind;
    const char *pattern;
    bool matched;
} Rule;

static const char *const rule_names[] = {RULE_NAMES};
static Array *rules;

void rules_add(RuleKind kind, const char *pattern)
{
    if (!rules)
        rules = NEW_ARRAY(Rule);
    array_add(rules, &(Rule){kind, text_intern(pattern), false});
    frames_forget_roles();
}

bool rules_remove(RuleKind kind, const char *pattern)
{
    size_t before = array_size(rules);

    for (size_t i = before; i-- > 0;) {
        const Rule *rule = ARRAY_AT(Rule, rules, i);

        if (rule->kind == kind && strcmp(rule->pattern, pattern) == 0)
            array_remove(rules, i);
    }
    frames_forget_roles();
    return array_size(rules) < before;
}

bool rules_exist(RuleKind kind)
{
    for (size_t i = 0; i < array_size(rules); i++) {
        if (ARRAY_AT(Rule, rules, i)->kind == kind)
            return true;
    }
    return false;
}

/* The ways in which a user may spell a frame's function, from longest to shortest. */
typedef struct {
    const char *forms[5];
    const char *last_part;
} Spellings;

static Spellings spellings_of(const char *function)
{
    const char *original = name_without_clone(function);
    const char *qualified = name_qualified(original);
    const char *last_part = name_last_part(qualified);

    return (Spellings){{function, original, name_without_signature(original), qualified, last_part},
                       last_part};
}

static bool matches_function(const char *pattern, const SourceFrame *frame, const Spellings *names)
{
    for (unsigned i = 0; i < COUNT_OF(names->forms); i++) {
        if (text_matches(names->forms[i], pattern))
            return true;
    }
    /* Debug info names an inlined function without its scope or parameters. */
    if (frame->kind != SOURCE_INLINED || strstr(frame->function, "::"))
        return false;
    const char *last_part = name_last_part(name_qualified(pattern));
    return last_part[0] != '*' && last_part[0] != '?' && text_matches(names->last_part, last_part);
}

bool frame_matches(const SourceFrame *frame, const char *pattern)
{
    if (!frame->function || frame->kind == SOURCE_NOTE)
        return false;
    Spellings names = spellings_of(frame->function);
    return matches_function(pattern, frame, &names);
}

bool object_matches(const char *pattern, const char *path, const char *soname)
{
    return text_matches(path, pattern) || text_matches(text_file_name(path), pattern) ||
           (soname && text_matches(soname, pattern));
}

static unsigned roles_by_rule(const SourceFrame *frame)
{
    Spellings names = frame->function ? spellings_of(frame->function) : (Spellings){0};
    unsigned roles = 0;

    for (size_t i = 0; i < array_size(rules); i++) {
        Rule *rule = ARRAY_AT(Rule, rules, i);

        if (rule->kind == RULE_ALLOC_OBJ
                ? frame->object &&
                      object_matches(rule->pattern, frame->object->path, frame->object->soname)
                : frame->function && matches_function(rule->pattern, frame, &names)) {
            rule->matched = true;
            roles |= rule->kind == RULE_IGNORE_FN ? ROLE_IGNORED : ROLE_WRAPPER;
        }
    }
    return roles;
}

static unsigned roles_by_place(const SourceFrame *frame)
{
    if (!frame->function || frame->kind != SOURCE_CALLER || frame->language)
        return 0;
    if (strstr(frame->function, ".part."))
        return ROLE_SPLIT_PART;
    if (strcmp(frame->function, "(below main)") == 0)
        return ROLE_BELOW_MAIN;
    return strcmp(name_without_clone(frame->function), "main") == 0 ? ROLE_MAIN : 0;
}

unsigned rules_judge(SourceFrame *frame)
{
    frame->roles = ROLE_KNOWN;
    if (frame->kind == SOURCE_NOTE)
        return frame->roles;
    frame_note_judged(frame);
    frame->roles |= roles_by_place(frame) | (rules ? roles_by_rule(frame) : 0) |
                    (frame_is_standard_library(frame) ? ROLE_LIBRARY : 0) |
                    (frame_is_others_code(frame) ? ROLE_OTHERS : 0) |
                    (frame_is_installed(frame) ? ROLE_INSTALLED : 0) |
                    (frame_is_allocator(frame) ? ROLE_ALLOCATOR : 0) |
                    (wrappers_have_frame(frame) ? ROLE_FOUND_WRAPPER : 0);
    return frame->roles;
}

void rules_report_unmatched(void)
{
    for (size_t i = 0; i < array_size(rules); i++) {
        const Rule *rule = ARRAY_AT(Rule, rules, i);

        if (!rule->matched)
            print(platform_log(), "Warning: --%s=%s matched no frame of any allocation.\n",
                  rule_names[rule->kind], text_escaped(rule->pattern, ""));
    }
}

void rules_list(Output *out)
{
    for (size_t i = 0; i < array_size(rules); i++) {
        const Rule *rule = ARRAY_AT(Rule, rules, i);

        print(out, "%s=%s%s\n", rule_names[rule->kind], text_escaped(rule->pattern, ""),
              rule->matched ? "" : " (it matches no frame so far)");
    }
}
