/* What a statement's head does with the variable that has a pointer, as far as its text tells. */
#pragma once

#include "record/track/source/outline.h"

/* As `item` or `list->head`. It has no tokens if it is not known. */
typedef struct {
    const Token *first;
    unsigned count;
} VariableName;

enum {
    MENTION_USES = 1,
    MENTION_SETS = 2,
    MENTION_COPIES = 4, /* To another variable, or to a field. */
    /* The head is a condition that holds only if it is NULL, or only if it is not. */
    MENTION_IS_NULL = 8,
    MENTION_IS_SET = 16,
};

/* The variable before a statement's `=`. */
VariableName mentions_assigned(const Statement *statement);

/* All that is before the `=` of a statement that is one assignment, as `*slot` or `table[i]`. */
VariableName mentions_stored_in(const Statement *statement);

/* The number'th variable that a statement lends to a call, as `&name`. */
VariableName mentions_lent(const Statement *statement, unsigned number);

/* The one parameter of a function that a statement hands to a call. */
VariableName mentions_parameter(const Statement *body, const Statement *statement);

/* `item`, for a statement that ends as `call(context, item->name);`. */
VariableName mentions_holder_of_argument(const Statement *statement);

/* Whether a statement has a variable alone as an argument, or deletes it. */
bool mentions_passes(const Statement *statement, VariableName name);

/* Whether a statement that has a receiver also declares it. */
bool mentions_is_declaration(const Statement *statement);

/* To test for NULL is no use. */
unsigned mentions_in(const Statement *statement, VariableName name);
