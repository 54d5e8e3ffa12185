#include "record/track/source/outline.h"

enum { DEEPEST_STATEMENT = 200 };

typedef struct {
    const Token *at, *end;
    Statement *next; /* There is room for one for each token. */
    bool has_failed;
} Parser;

static bool is_among(const Token *token, const char *const *words)
{
    while (*words && !token_is(token, *words))
        words++;
    return *words != NULL;
}

static bool starts_statement(const Token *token)
{
    static const char *const words[] = {"if",    "for",      "while",  "do",   "switch", "case",
                                        "break", "continue", "return", "goto", "else",   NULL};

    return is_among(token, words);
}

/* As `each(item, list) {`. A call that a word follows is one too, on an earlier line. */
static bool starts_loop_macro(const Token *token)
{
    if (!token_is_word(token) || !token_is(token + 1, "(") || starts_statement(token) ||
        token_is(token, "throw"))
        return false;
    const Token *closing = token_closing(token + 1);

    return closing->length && (token_is(closing + 1, "{") || starts_statement(closing + 1) ||
                               (token_is_word(closing + 1) && closing[1].line > closing->line));
}

static StatementKind kind_at(const Token *token)
{
    static const struct {
        const char *word;
        StatementKind kind;
    } words[] = {
        {"{", STATEMENT_BLOCK},           {"}", STATEMENT_CLOSE},       {"if", STATEMENT_IF},
        {"catch", STATEMENT_IF},          {"for", STATEMENT_LOOP},      {"while", STATEMENT_LOOP},
        {"do", STATEMENT_LOOP},           {"switch", STATEMENT_SWITCH}, {"case", STATEMENT_CASE},
        {"default", STATEMENT_CASE},      {"goto", STATEMENT_GOTO},     {"break", STATEMENT_BREAK},
        {"continue", STATEMENT_CONTINUE}, {"return", STATEMENT_RETURN}, {"throw", STATEMENT_RETURN},
    };

    for (size_t i = 0; i < COUNT_OF(words); i++) {
        if (token_is(token, words[i].word))
            return words[i].kind;
    }
    if (token_is_word(token) && token_is(token + 1, ":"))
        return STATEMENT_LABEL;
    return starts_loop_macro(token) ? STATEMENT_LOOP : STATEMENT_PLAIN;
}

/* Takes a head that ends with `ending`. A macro may have that in it, so the head also ends before
 * a closing brace or another statement. */
static void read_head(Parser *parser, Statement *statement, const char *ending)
{
    statement->first = parser->at;
    do {
        statement->last = token_closing(parser->at);
        parser->at = statement->last + 1;
    } while (parser->at < parser->end && !token_is(statement->last, ending) &&
             !token_is(parser->at, "}") && !starts_statement(parser->at));
}

static bool accept(Parser *parser, const char *word)
{
    bool is_there = parser->at < parser->end && token_is(parser->at, word);

    parser->at += is_there;
    return is_there;
}

static void read_statement(Parser *parser, const Statement *parent, unsigned depth);

static void read_compound(Parser *parser, Statement *statement, unsigned depth)
{
    bool is_tested_last = accept(parser, "do");

    if (!is_tested_last)
        read_head(parser, statement, ")");
    if (statement->kind == STATEMENT_LOOP && token_is(parser->at, "}"))
        parser->has_failed = true;
    read_statement(parser, statement, depth + 1);
    if (statement->kind == STATEMENT_IF && accept(parser, "else"))
        read_statement(parser, statement, depth + 1);
    if (is_tested_last && parser->at < parser->end)
        read_head(parser, statement, ";");
}

static void read_block(Parser *parser, Statement *block, unsigned depth)
{
    const Token *closing = token_closing(parser->at++);

    while (parser->at <= closing && !parser->has_failed)
        read_statement(parser, block, depth + 1);
    parser->has_failed |= parser->next[-1].parent != block || parser->next[-1].first != closing;
}

/* Recursion is bounded by DEEPEST_STATEMENT. */
static void read_statement(Parser *parser, const Statement *parent, unsigned depth)
{
    accept(parser, "try");
    parser->has_failed |= parser->at >= parser->end || depth > DEEPEST_STATEMENT;
    if (parser->has_failed)
        return;
    Statement *statement = parser->next++;
    StatementKind kind = kind_at(parser->at);

    *statement = (Statement){kind, parser->at, parser->at, .parent = parent};
    if (kind == STATEMENT_BLOCK)
        read_block(parser, statement, depth);
    else if (kind == STATEMENT_CLOSE)
        parser->at++;
    else if (kind == STATEMENT_IF || kind == STATEMENT_LOOP || kind == STATEMENT_SWITCH)
        read_compound(parser, statement, depth);
    else
        read_head(parser, statement, kind == STATEMENT_CASE || kind == STATEMENT_LABEL ? ":" : ";");
    statement->end = parser->next;
}

static const Statement *enclosing(const Statement *statement, StatementKind one,
                                  StatementKind other)
{
    while (statement && statement->kind != one && statement->kind != other)
        statement = statement->parent;
    return statement;
}

static const Statement *label_of(const Statement *body, const Token *name)
{
    for (const Statement *label = body; label < body->end; label++) {
        if (label->kind == STATEMENT_LABEL && tokens_are_equal(label->first, name))
            return label;
    }
    return NULL;
}

static const Statement *target_of(const Statement *body, const Statement *statement)
{
    const Statement *left = enclosing(statement, STATEMENT_LOOP, STATEMENT_SWITCH);

    switch (statement->kind) {
    case STATEMENT_GOTO:
        return label_of(body, statement->first + 1);
    case STATEMENT_BREAK:
        return left ? statement_after(left) : NULL;
    case STATEMENT_CONTINUE:
        return enclosing(statement, STATEMENT_LOOP, STATEMENT_LOOP);
    case STATEMENT_CASE:
        return enclosing(statement, STATEMENT_SWITCH, STATEMENT_SWITCH);
    default:
        return NULL;
    }
}

static const Statement *read_body(Arena *arena, const Token *parameters, const Token *opening,
                                  const Token *closing)
{
    Statement *body = NEW_IN(arena, Statement, closing + 1 - opening);
    Parser parser = {opening, closing + 1, body, false};

    read_statement(&parser, NULL, 0);
    if (parser.has_failed)
        return NULL;
    for (Statement *statement = body; statement < body->end; statement++)
        statement->target = target_of(body, statement);
    body->parameters = parameters;
    return body;
}

/* Any other brace outside a function opens a type, a namespace or an initialiser. */
static bool opens_function(const Token *brace)
{
    static const char *const before[] = {")", ";", "}", "const", "override", "noexcept", NULL};

    return token_is(brace, "{") && is_among(brace - 1, before);
}

const Statement *outline_around(Arena *arena, const Array *tokens, unsigned line)
{
    const Token *token = array_at(tokens, 0);

    const Token *parameters = NULL;

    while (token->length && (++token)->length) {
        if (token_is(token, "(") && !parameters)
            parameters = token;
        if (token_is(token, ";") || token_is(token, "}"))
            parameters = NULL;
        if (!opens_function(token))
            continue;
        const Token *closing = token_closing(token);

        if (closing->length && closing->line >= line)
            return read_body(arena, parameters, token, closing);
        parameters = NULL;
        token = closing;
    }
    return NULL;
}

const Statement *outline_at(const Statement *body, unsigned line)
{
    const Statement *found = NULL;

    for (const Statement *at = body; at < body->end; at++) {
        if (line < at->first->line || line > at->last->line)
            continue;
        if (at->kind != STATEMENT_BLOCK && at->kind != STATEMENT_CLOSE &&
            at->kind != STATEMENT_CASE && at->kind != STATEMENT_LABEL)
            return at;
        found = found ?: at;
    }
    return found;
}

const Statement *statement_after(const Statement *statement)
{
    for (const Statement *parent; (parent = statement->parent); statement = parent) {
        if (parent->kind == STATEMENT_LOOP)
            return parent;
        if (parent->kind == STATEMENT_BLOCK && statement->end < parent->end)
            return statement->end;
    }
    return NULL;
}

static const Statement *case_of(const Statement *chooser, unsigned number)
{
    bool has_default = false;

    for (const Statement *label = chooser; label < chooser->end; label++) {
        if (label->kind != STATEMENT_CASE || label->target != chooser)
            continue;
        if (!number--)
            return label;
        has_default |= token_is(label->first, "default");
    }
    return number || has_default ? NULL : statement_after(chooser);
}

static bool is_endless(const Statement *loop)
{
    const Token *test = loop->first + 2;

    return loop->last - test >= 1 &&
           (token_is(test, ";")
                ? token_is(test + 1, ";")
                : token_is(test + 1, ")") && (token_is(test, "1") || token_is(test, "true")));
}

const Statement *statement_successor(const Statement *statement, unsigned number)
{
    const Statement *inner = statement + 1;

    if (statement->kind == STATEMENT_SWITCH)
        return case_of(statement, number);
    if (number == 1 && statement->kind == STATEMENT_IF)
        return inner->end < statement->end ? inner->end : statement_after(statement);
    if (number == 1 && statement->kind == STATEMENT_LOOP && !is_endless(statement))
        return statement_after(statement);
    if (number)
        return NULL;
    if (statement_is_jump(statement))
        return statement->target;
    return inner < statement->end ? inner : statement_after(statement);
}

bool statement_leaves(const Statement *jump, const Statement *outer)
{
    if (jump->kind == STATEMENT_BREAK) {
        const Statement *left = enclosing(jump, STATEMENT_LOOP, STATEMENT_SWITCH);

        return !left || !statement_holds(outer, left);
    }
    return statement_is_jump(jump) && !(jump->target && statement_holds(outer, jump->target));
}

bool statement_can_leave(const Statement *statement)
{
    for (const Statement *at = statement; at < statement->end; at++) {
        if (statement_leaves(at, statement))
            return true;
    }
    return false;
}

const Statement *statement_straight_on(const Statement *statement)
{
    if (statement->kind == STATEMENT_BLOCK)
        return statement + 1;
    const Statement *next = statement_can_leave(statement) ? NULL : statement_after(statement);

    return next && next > statement ? next : NULL;
}

const Statement *statement_next_jump(const Statement *from)
{
    while (from && !statement_is_jump(from) &&
           !(from->kind == STATEMENT_CLOSE && !from->parent->parent))
        from = statement_straight_on(from);
    return from;
}
