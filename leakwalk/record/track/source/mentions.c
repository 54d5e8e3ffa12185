#include "record/track/source/mentions.h"

static bool are_at(const Token *token, const char *first, const char *second)
{
    return token_is(token, first) && token_is(token + 1, second);
}

/* The length of a `.` or a `->` that ends just before a token of a head, or 0. */
static unsigned selector_before(const Token *token)
{
    return token_is(token - 1, ".") ? 1 : are_at(token - 2, "-", ">") ? 2 : 0;
}

static bool is_assignment(const Token *token)
{
    return token_is(token, "=") && !token_is(token + 1, "=") &&
           !strchr("=!<>+-*/%&|^", *token[-1].start);
}

static bool ends_argument(const Token *token)
{
    return token_is(token, ",") || token_is(token, ")");
}

static bool starts_argument(const Token *token)
{
    return token_is(token - 1, ",") || token_is(token - 1, "(");
}

static VariableName name_ending_at(const Token *last)
{
    const Token *first = last;

    while (token_is_word(first) && selector_before(first))
        first -= selector_before(first) + 1;
    return token_is_word(first) ? (VariableName){first, last + 1 - first} : (VariableName){0};
}

/* As in `*name = value`. */
static bool is_stored_through(const Statement *statement, const Token *name)
{
    return name == statement->first + 1 && token_is(statement->first, "*");
}

VariableName mentions_assigned(const Statement *statement)
{
    VariableName assigned = {0};

    for (const Token *token = statement->first + 1; token < statement->last && !assigned.count;
         token++) {
        if (is_assignment(token))
            assigned = name_ending_at(token - 1);
    }
    return assigned.count && !is_stored_through(statement, assigned.first) ? assigned
                                                                           : (VariableName){0};
}

VariableName mentions_stored_in(const Statement *statement)
{
    const Token *token = statement->first;

    while (token < statement->last && !is_assignment(token))
        token = token_closing(token) + 1;
    return token < statement->last && !mentions_is_declaration(statement)
               ? (VariableName){statement->first, token - statement->first}
               : (VariableName){0};
}

VariableName mentions_lent(const Statement *statement, unsigned number)
{
    for (const Token *token = statement->first + 1; token < statement->last; token++) {
        if (token_is(token, "&") && starts_argument(token) && ends_argument(token + 2) && !number--)
            return name_ending_at(token + 1);
    }
    return (VariableName){0};
}

static bool is_parameter(const Statement *body, const Token *word)
{
    for (const Token *token = body->parameters; token && token < body->first; token++) {
        if (tokens_are_equal(token, word) && ends_argument(token + 1))
            return true;
    }
    return false;
}

VariableName mentions_parameter(const Statement *body, const Statement *statement)
{
    VariableName found = {0};

    for (const Token *token = statement->first; token < statement->last; token++) {
        if (!token_is_word(token) || !starts_argument(token) || !ends_argument(token + 1) ||
            !is_parameter(body, token))
            continue;
        if (found.count)
            return (VariableName){0};
        found = (VariableName){token, 1};
    }
    return found;
}

bool mentions_is_declaration(const Statement *statement)
{
    const Token *first = statement->first;

    return statement->kind == STATEMENT_PLAIN && token_is_word(first) &&
           (token_is_word(first + 1) || token_is(first + 1, "*") || token_is(first + 1, "::"));
}

static bool is_name_at(const Token *token, VariableName name)
{
    unsigned same = 0;

    while (same < name.count && tokens_are_equal(token + same, name.first + same))
        same++;
    return same && same == name.count && !selector_before(token);
}

VariableName mentions_holder_of_argument(const Statement *statement)
{
    const Token *last = statement->last - 1 - token_is(statement->last - 1, ")");
    VariableName field = statement->kind == STATEMENT_PLAIN && last > statement->first + 2
                             ? name_ending_at(last)
                             : (VariableName){0};

    return field.count > 1 ? (VariableName){field.first, 1} : (VariableName){0};
}

bool mentions_passes(const Statement *statement, VariableName name)
{
    for (const Token *token = statement->first + 1; token < statement->last; token++) {
        const Token *end = token + name.count;

        if (statement->kind == STATEMENT_PLAIN && is_name_at(token, name) &&
            (token_is(end, ")") || (token_is(token - 1, "delete") && token_is(end, ";"))))
            return true;
    }
    return false;
}

static bool is_null(const Token *token)
{
    return token_is(token, "NULL") || token_is(token, "nullptr") || token_is(token, "0");
}

/* For a name from `first` up to `end`, in a condition. 0 if it is not tested for NULL. */
static unsigned test_at(const Statement *statement, const Token *first, const Token *end)
{
    unsigned test = MENTION_IS_SET;

    if (token_is(first - 1, "!")) {
        test = MENTION_IS_NULL;
        first--;
    } else if ((are_at(end, "=", "=") || are_at(end, "!", "=")) && is_null(end + 2)) {
        test = token_is(end, "=") ? MENTION_IS_NULL : MENTION_IS_SET;
        end += 3;
    }
    return (first == statement->first + 2 || strchr("&|", *first[-1].start)) &&
                   (end == statement->last || are_at(end, "&", "&") || are_at(end, "|", "|"))
               ? test
               : 0;
}

/* With no initial value. */
static bool is_declared_at(const Statement *statement, const Token *name)
{
    const Token *token = statement->first;

    while (token < name)
        token = token_closing(token) + 1;
    return token == name && mentions_is_declaration(statement) && !token_is(name - 1, "=") &&
           !token_is(statement->first, "delete") &&
           (token_is(name + 1, ";") || token_is(name + 1, ","));
}

unsigned mentions_in(const Statement *statement, VariableName name)
{
    bool is_condition = statement->kind == STATEMENT_IF || statement->kind == STATEMENT_LOOP;
    unsigned found = 0;

    for (const Token *token = statement->first; token < statement->last; token++) {
        if (!is_name_at(token, name))
            continue;
        const Token *end = token + name.count;
        unsigned test = is_condition ? test_at(statement, token, end) : 0;

        if (test)
            found |= end + 3 >= statement->last && token <= statement->first + 3 ? test : 0;
        else if ((is_assignment(end) && !is_stored_through(statement, token)) ||
                 is_declared_at(statement, token))
            found |= MENTION_SETS;
        else if (is_assignment(token - 1) && token_is(end, ";"))
            found |= MENTION_USES | MENTION_COPIES;
        else
            found |= MENTION_USES;
    }
    return found;
}
