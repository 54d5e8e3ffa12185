#include "blame/rules.h"

#include "base/text.h"
#include "blame/libraries.h"
#include "blame/names.h"

typedef struct {
    RuleKind kind;
    const HChar *pattern;
    Bool matched;
} Rule;

static XArray *rules;

void rules_add(RuleKind kind, const HChar *pattern)
{
    if (!rules)
        rules = NEW_ARRAY(Rule);
    VG_(addToXA)(rules, &(Rule){kind, text_intern(pattern), False});
}

Bool rules_exist(RuleKind kind)
{
    for (Word i = 0; i < array_size(rules); i++) {
        if (ARRAY_AT(Rule, rules, i)->kind == kind)
            return True;
    }
    return False;
}

/* The ways in which a user may spell a frame's function, from longest to shortest. */
typedef struct {
    const HChar *forms[5];
    const HChar *last_part;
} Spellings;

static Spellings spellings_of(const HChar *function)
{
    const HChar *original = name_without_clone(function);
    const HChar *qualified = name_qualified(original);
    const HChar *last_part = name_last_part(qualified);

    return (Spellings){{function, original, name_without_signature(original), qualified, last_part},
                       last_part};
}

static Bool matches_function(const HChar *pattern, const SourceFrame *frame, const Spellings *names)
{
    for (UInt i = 0; i < COUNT_OF(names->forms); i++) {
        if (text_matches(names->forms[i], pattern))
            return True;
    }
    /* Debug info names an inlined function without its scope or parameters. */
    if (frame->kind != SOURCE_INLINED || VG_(strstr)(frame->function, "::"))
        return False;
    const HChar *last_part = name_last_part(name_qualified(pattern));
    return last_part[0] != '*' && last_part[0] != '?' && text_matches(names->last_part, last_part);
}

Bool frame_matches(const SourceFrame *frame, const HChar *pattern)
{
    if (!frame->function || frame->kind == SOURCE_NOTE)
        return False;
    Spellings names = spellings_of(frame->function);
    return matches_function(pattern, frame, &names);
}

Bool object_matches(const HChar *pattern, const HChar *path, const HChar *soname)
{
    return text_matches(path, pattern) || text_matches(text_file_name(path), pattern) ||
           (soname && text_matches(soname, pattern));
}

static UInt roles_by_rule(const SourceFrame *frame)
{
    Spellings names = frame->function ? spellings_of(frame->function) : (Spellings){0};
    UInt roles = 0;

    for (Word i = 0; i < array_size(rules); i++) {
        Rule *rule = ARRAY_AT(Rule, rules, i);

        if (rule->kind == RULE_ALLOC_OBJ
                ? frame->object &&
                      object_matches(rule->pattern, frame->object->path, frame->object->soname)
                : frame->function && matches_function(rule->pattern, frame, &names)) {
            rule->matched = True;
            roles |= rule->kind == RULE_IGNORE_FN ? ROLE_IGNORED : ROLE_WRAPPER;
        }
    }
    return roles;
}

static UInt roles_by_place(const SourceFrame *frame)
{
    if (!frame->function || frame->kind != SOURCE_CALLER)
        return 0;
    if (VG_(strstr)(frame->function, ".part."))
        return ROLE_SPLIT_PART;
    if (VG_(strcmp)(frame->function, "(below main)") == 0)
        return ROLE_BELOW_MAIN;
    return VG_(strcmp)(name_without_clone(frame->function), "main") == 0 ? ROLE_MAIN : 0;
}

UInt rules_judge(SourceFrame *frame)
{
    frame->roles = ROLE_KNOWN;
    if (frame->kind != SOURCE_NOTE)
        frame->roles |= roles_by_place(frame) | (rules ? roles_by_rule(frame) : 0) |
                        (frame_is_standard_library(frame) ? ROLE_LIBRARY : 0) |
                        (frame_is_allocator(frame) ? ROLE_ALLOCATOR : 0);
    return frame->roles;
}

void rules_report_unmatched(void)
{
    static const HChar *const names[] = {RULE_NAMES};

    for (Word i = 0; i < array_size(rules); i++) {
        const Rule *rule = ARRAY_AT(Rule, rules, i);

        if (!rule->matched)
            VG_(umsg)("Warning: --%s=%s matched no frame of any allocation.\n", names[rule->kind],
                      text_escaped(rule->pattern, ""));
    }
}
