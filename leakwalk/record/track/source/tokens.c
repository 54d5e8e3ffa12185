#include "record/track/source/tokens.h"

#include "core/base/text.h"

/* An #if that is open. Its tokens from `first` on are of the branch that is kept so far, and those
 * from `latest` on of the one that is being read. */
typedef struct {
    size_t first, latest;
    unsigned kept_merit;
    bool is_never;
} Conditional;

typedef struct {
    const char *at;
    unsigned line;
    CodeLines lines;
    Array *tokens, *conditionals;
} Lexer;

static bool is_in_word(char character)
{
    return is_digit(character) || character == '_' || character == '$' || character & 0x80 ||
           (to_lower(character) >= 'a' && to_lower(character) <= 'z');
}

bool token_is(const Token *token, const char *text)
{
    return tokens_are_equal(token, &(Token){text, strlen(text), 0});
}

bool tokens_are_equal(const Token *one, const Token *other)
{
    return one->length == other->length && !memcmp(one->start, other->start, one->length);
}

bool token_is_word(const Token *token)
{
    return is_in_word(*token->start) && !is_digit(*token->start);
}

const Token *token_closing(const Token *token)
{
    for (int depth = 0; token->length; token++) {
        depth += !!strchr("([{", *token->start) - !!strchr(")]}", *token->start);
        if (depth <= 0)
            break;
    }
    return token;
}

static void move_to(Lexer *lexer, const char *end)
{
    for (; lexer->at < end; lexer->at++)
        lexer->line += *lexer->at == '\n';
}

/* The length of a backslash and the line end that it hides, or 0. */
static size_t splice_at(const char *at)
{
    return text_starts_with(at, "\\\n") ? 2 : text_starts_with(at, "\\\r\n") ? 3 : 0;
}

/* The next `stop` or line end that no backslash hides. */
static const char *find_on_line(const char *at, char stop)
{
    while (*at && *at != stop && *at != '\n')
        at += splice_at(at) ?: 1U + (*at == '\\' && at[1]);
    return at;
}

static const char *past_next(const char *at, const char *text)
{
    const char *found = strstr(at, text);

    return found ? found + strlen(text) : at + strlen(at);
}

/* It stops at a line end, which may end a directive. */
static void skip_blanks(Lexer *lexer)
{
    for (const char *at; *(at = lexer->at) && *at != '\n';) {
        if (text_starts_with(at, "/*"))
            move_to(lexer, past_next(at + 2, "*/"));
        else if (text_starts_with(at, "//"))
            move_to(lexer, find_on_line(at, '\n'));
        else if (is_space(*at) || splice_at(at))
            move_to(lexer, at + (splice_at(at) ?: 1));
        else
            break;
    }
}

static const char *end_of_token(const char *at)
{
    bool is_number = is_digit(*at);

    if (text_starts_with(at, "R\"("))
        return past_next(at, ")\"");
    if (*at == '"' || *at == '\'') {
        const char *end = find_on_line(at + 1, *at);

        return end + (*end == *at);
    }
    if (!is_in_word(*at))
        return at + (text_starts_with(at, "::") ? 2 : *at != 0);
    while (is_in_word(*at) || (is_number && *at == '\''))
        at++;
    return at;
}

static Token next_token(Lexer *lexer)
{
    skip_blanks(lexer);
    Token token = {lexer->at, end_of_token(lexer->at) - lexer->at, lexer->line};

    move_to(lexer, token.start + token.length);
    return token;
}

static bool has_code_from(const Lexer *lexer, size_t first)
{
    for (size_t i = first; i < array_size(lexer->tokens); i++) {
        if (lexer->lines.has_code(ARRAY_AT(Token, lexer->tokens, i)->line, lexer->lines.data))
            return true;
    }
    return false;
}

/* Keeps the better of the branch that ends here and those before it. */
static void end_branch(Lexer *lexer, Conditional *open)
{
    unsigned merit = has_code_from(lexer, open->latest) ? 2 : !open->is_never;
    size_t count = array_size(lexer->tokens) - open->latest;

    if (merit > open->kept_merit) {
        for (size_t i = 0; i < count; i++)
            *ARRAY_AT(Token, lexer->tokens, open->first + i) =
                *ARRAY_AT(Token, lexer->tokens, open->latest + i);
        open->latest = open->first + count;
        open->kept_merit = merit;
    }
    array_truncate(lexer->tokens, open->latest);
    open->is_never = false;
}

static bool ends_line(Token token)
{
    return !token.length || *token.start == '\n';
}

static void read_directive(Lexer *lexer)
{
    Token name = next_token(lexer);
    Token rest = ends_line(name) ? name : next_token(lexer);
    Conditional *open = array_last(lexer->conditionals);
    size_t count = array_size(lexer->tokens);

    if (text_starts_with(name.start, "if"))
        array_add(lexer->conditionals, &(Conditional){count, count, 0, token_is(&rest, "0")});
    else if (open && (text_starts_with(name.start, "el") || token_is(&name, "endif")))
        end_branch(lexer, open);
    if (open && token_is(&name, "endif"))
        array_truncate(lexer->conditionals, array_size(lexer->conditionals) - 1);
    while (!ends_line(rest))
        rest = next_token(lexer);
}

Array *tokens_of(Arena *arena, const char *text, CodeLines lines)
{
    Lexer lexer = {text, 1, lines, NEW_ARRAY_IN(arena, Token), NEW_ARRAY_IN(arena, Conditional)};
    Token token;

    if (text_starts_with(text, BYTE_ORDER_MARK))
        lexer.at += strlen(BYTE_ORDER_MARK);
    do {
        token = next_token(&lexer);
        if (token_is(&token, "#"))
            read_directive(&lexer);
        else if (!token_is(&token, "\n"))
            array_add(lexer.tokens, &token);
    } while (token.length);
    array_delete(lexer.conditionals);
    return lexer.tokens;
}
