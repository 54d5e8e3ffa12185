#include "record/track/source/source_fields.h"

#include "record/track/source/mentions.h"

static VariableName holder_on(const Statement *body, unsigned line)
{
    const Statement *statement = outline_at(body, line);

    while (statement && statement->kind == STATEMENT_IF && statement[1].first->line == line)
        statement++;
    return statement ? mentions_holder_of_argument(statement) : (VariableName){0};
}

bool source_fields_are_passed(const Statement *body, unsigned line)
{
    return holder_on(body, line).count != 0;
}

unsigned source_fields_way_out(const Statement *body, unsigned line)
{
    VariableName holder = holder_on(body, line);
    const Statement *release = outline_at(body, line);
    const Statement *last = release;

    for (const Statement *at = release; at; at = statement_straight_on(at)) {
        for (const Statement *inner = at; inner < at->end; inner++) {
            if (mentions_passes(inner, holder))
                return 0;
        }
        last = at;
        if (at > release && mentions_in(at, holder) & MENTION_SETS)
            break;
    }
    return last > release ? last->first->line : 0;
}
