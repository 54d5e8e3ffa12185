#include "core/blame/names.h"

#include "core/base/text.h"

static bool is_word_character(char character)
{
    char lower = to_lower(character);

    return character == '_' || is_digit(character) || (lower >= 'a' && lower <= 'z');
}

const char *name_without_clone(const char *name)
{
    static const char *const suffixes[] = {" [clone", ".constprop",  ".isra",
                                           ".part",   ".cold",       ".lto_priv",
                                           ".llvm",   ".localalias", ".specialized"};

    for (const char *at = name; (at = strpbrk(at, " .")); at++) {
        for (unsigned i = 0; i < COUNT_OF(suffixes); i++) {
            if (text_starts_with(at, suffixes[i]) && !is_word_character(at[strlen(suffixes[i])]))
                return text_intern_part(name, at - name);
        }
    }
    return text_intern(name);
}

static const char *without_parameters(const char *name)
{
    const char *at = strrchr(name, ')');

    /* What may follow a parameter list is qualifiers, not more of the name. */
    if (!at || strpbrk(at, ":>}"))
        return text_intern(name);
    for (int depth = 1; depth > 0 && at > name;) {
        at--;
        depth += (*at == ')') - (*at == '(');
    }
    size_t length = at - name;
    bool is_call_operator = length >= 8 && text_starts_with(at - 8, "operator()");
    return length && !is_call_operator ? text_intern_part(name, length) : text_intern(name);
}

static bool is_operator(const char *name, const char *at)
{
    return text_starts_with(at, "operator") && (at == name || !is_word_character(at[-1])) &&
           !is_word_character(at[strlen("operator")]);
}

/* The length of the token at `at`: one character, unless it holds a < or > that is no bracket. */
static size_t token_length(const char *name, const char *at)
{
    static const char *const signs[] = {"<=>", "<<", ">>", "->", "<", ">", ""};
    const char *const *sign = signs;

    if (!is_operator(name, at))
        return text_starts_with(at, "->") ? 2 : 1;
    while (!text_starts_with(at + strlen("operator"), *sign))
        sign++;
    return strlen("operator") + strlen(*sign);
}

/* In Rust, a bracket that follows no name opens "<Type as Trait>", which is part of the name. So is
 * the one in Python's "f.<locals>.g". */
static const char *replace_templates(const char *name, const char *replacement)
{
    Buffer result = buffer_start();
    int depth = 0;

    for (const char *at = name; *at; at += token_length(name, at)) {
        if (depth > 0) {
            depth += (*at == '<') - (*at == '>');
        } else if (*at == '<' && at > name && !strchr("<:.", at[-1])) {
            print(&result.out, "%s", replacement);
            depth = 1;
        } else {
            array_add_many(result.bytes, at, token_length(name, at));
        }
    }
    return text_finish(&result);
}

const char *name_with_empty_templates(const char *name)
{
    return replace_templates(name, "<>");
}

/* What follows the last `separator` that is outside all brackets and before any "operator". */
static const char *after_last(const char *name, const char *separator)
{
    const char *rest = name;
    int depth = 0;

    for (const char *at = name; *at && !is_operator(name, at); at += token_length(name, at)) {
        depth += (strchr("(<{", *at) != NULL) - (strchr(")>}", *at) != NULL);
        if (depth == 0 && text_starts_with(at, separator))
            rest = at + strlen(separator);
    }
    return rest;
}

const char *name_without_signature(const char *name)
{
    return text_intern(after_last(without_parameters(name), " "));
}

const char *name_without_abi_tags(const char *name)
{
    for (const char *tag, *end; (tag = strstr(name, "[abi:")) && (end = strchr(tag, ']'));)
        name = text_format("%s%s", text_intern_part(name, tag - name), end + 1);
    return text_intern(name);
}

/* A space is left over from "operator<< <int>". */
const char *name_qualified(const char *name)
{
    const char *bare = name_without_abi_tags(replace_templates(name_without_signature(name), ""));

    return text_matches(bare, "*< ") ? text_intern_part(bare, strlen(bare) - 1) : bare;
}

const char *name_last_part(const char *qualified)
{
    return text_intern(after_last(qualified, "::"));
}

bool names_are_one(const char *first, const char *second)
{
    return first && second &&
           name_last_part(name_qualified(name_without_clone(first))) ==
               name_last_part(name_qualified(name_without_clone(second)));
}
