#include "record/track/source/cases.h"

#include "core/base/text.h"

static bool value_of(const Statement *label, Constants constants, Long *value)
{
    const Token *token = label->last - 1;

    if (token != label->first + 1 && !token_is(token - 1, "::"))
        return false;
    if (token_is_word(token))
        return constants.find(token, value, constants.data);
    if (*token->start == '\'' && token->length == 3) {
        *value = (uint8_t)token->start[1];
        return true;
    }
    return text_to_integer(text_intern_part(token->start, token->length), UINT32_MAX,
                           (ULong *)value);
}

static bool is_case_of(const Statement *statement, const Statement *chooser)
{
    return statement->kind == STATEMENT_CASE && statement->target == chooser;
}

static SwitchArm arm_from(const Statement *label)
{
    const Statement *chooser = label->target;
    const Statement *first = label;

    while (is_case_of(first, chooser))
        first++;
    const Statement *end = first;

    while (end < chooser->end && !is_case_of(end, chooser))
        end++;
    const Statement *jump = statement_next_jump(first);
    const Statement *named = jump && statement_holds(chooser, jump) ? jump : end - 1;

    return (SwitchArm){label->first->line, end[-1].last->line, named->first->line};
}

SwitchArm cases_arm_for(const Statement *chooser, ULong value, unsigned bytes, Constants constants)
{
    const Statement *otherwise = NULL;
    bool are_all_known = true;

    for (const Statement *label = chooser; label < chooser->end; label++) {
        Long constant = 0;

        if (!is_case_of(label, chooser))
            continue;
        if (token_is(label->first, "default"))
            otherwise = label;
        else if (!value_of(label, constants, &constant))
            are_all_known = false;
        else if ((((ULong)constant ^ value) << (64 - 8 * bytes)) == 0)
            return arm_from(label);
    }
    unsigned line = statement_last_line(chooser);

    return !are_all_known ? (SwitchArm){0}
           : otherwise    ? arm_from(otherwise)
                          : (SwitchArm){line, line, line};
}
