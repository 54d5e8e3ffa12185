/* The tokens of a file of C or C++. Nothing is included, and no macro is expanded. */
#pragma once

#include "core/base/array.h"

/* A word, a number, a literal in quotes, `::`, or else one character. */
typedef struct {
    const char *start;
    unsigned length, line;
} Token;

/* Whether the compiler has made code of a line. */
typedef struct {
    bool (*has_code)(unsigned line, const void *data);
    const void *data;
} CodeLines;

/* An Array of Token, which point into `text`. It ends with one that is empty. Of the branches of an
 * #if, it has the first with code, or else the first that is not `#if 0`. */
Array *tokens_of(Arena *arena, const char *text, CodeLines lines);

bool token_is(const Token *token, const char *text);
bool tokens_are_equal(const Token *one, const Token *other);
bool token_is_word(const Token *token);

/* The bracket that closes one, or the empty token. For any other token, itself. */
const Token *token_closing(const Token *token);
