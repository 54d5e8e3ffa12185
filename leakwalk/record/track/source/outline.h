/* A function's *outline* is its statements, and where control goes from each. An optimiser merges
 * and drops jumps, so only the source still has them all. Expressions are not parsed. */
#pragma once

#include "record/track/source/tokens.h"

typedef enum {
    STATEMENT_PLAIN,
    STATEMENT_BLOCK,
    STATEMENT_CLOSE, /* A block's closing brace, which is its last statement. */
    STATEMENT_IF,
    STATEMENT_LOOP, /* A macro that a statement follows is taken for one. */
    STATEMENT_SWITCH,
    STATEMENT_CASE, /* Or `default`. */
    STATEMENT_LABEL,
    /* The rest are jumps. */
    STATEMENT_GOTO,
    STATEMENT_BREAK,
    STATEMENT_CONTINUE,
    STATEMENT_RETURN, /* Or `throw`. */
} StatementKind;

/* Statements are in one array, in the source's order. Those inside one follow it, up to `end`. */
typedef struct Statement {
    StatementKind kind;
    const Token *first, *last; /* Its *head*: its own tokens, without the statements inside it. */
    const struct Statement *parent, *end;
    /* Where a jump goes, and the switch of a case. NULL if that is not in the function. */
    const struct Statement *target;
    const Token *parameters; /* Of a function's body: the `(` that opens them, or NULL. */
} Statement;

/* The body of the function that has a line, as its outline. NULL if there is none, or it does not
 * parse. O(tokens). */
const Statement *outline_around(Arena *arena, const Array *tokens, unsigned line);

/* The first statement whose head is on a line, or NULL. A brace or a label is the last choice. */
const Statement *outline_at(const Statement *body, unsigned line);

/* Where control goes once all of a statement is done. NULL at the function's end. */
const Statement *statement_after(const Statement *statement);

/* The number'th statement that control can go to from a head, or NULL after the last. A condition
 * that holds leads to the first. */
const Statement *statement_successor(const Statement *statement, unsigned number);

/* Whether a statement inside another, or that one itself, is a jump out of it. */
bool statement_leaves(const Statement *jump, const Statement *outer);

/* Whether it has such a jump. */
bool statement_can_leave(const Statement *statement);

/* The next statement in a straight line. NULL if control may go elsewhere, or back. */
const Statement *statement_straight_on(const Statement *statement);

/* The jump, or the function's closing brace, that a straight line ends in. Or NULL. */
const Statement *statement_next_jump(const Statement *from);

static inline bool statement_holds(const Statement *outer, const Statement *inner)
{
    return inner >= outer && inner < outer->end;
}

static inline bool statement_is_jump(const Statement *statement)
{
    return statement->kind >= STATEMENT_GOTO;
}

/* The line of the last token inside it. */
static inline unsigned statement_last_line(const Statement *statement)
{
    unsigned inner = statement->end[-1].last->line;

    return MAX(inner, statement->last->line);
}
