#include "blame/names.h"

#include "base/text.h"

static Bool is_word_character(HChar character)
{
    HChar lower = VG_(tolower)(character);

    return character == '_' || VG_(isdigit)(character) || (lower >= 'a' && lower <= 'z');
}

const HChar *name_without_clone(const HChar *name)
{
    static const HChar *const suffixes[] = {" [clone ", ".constprop",  ".isra",
                                            ".part",    ".cold",       ".lto_priv",
                                            ".llvm.",   ".localalias", ".specialized"};
    SizeT length = VG_(strlen)(name);

    for (UInt i = 0; i < COUNT_OF(suffixes); i++) {
        const HChar *suffix = VG_(strstr)(name, suffixes[i]);

        if (suffix)
            length = MIN(length, (SizeT)(suffix - name));
    }
    return text_intern_part(name, length);
}

static const HChar *without_parameters(const HChar *name)
{
    const HChar *at = VG_(strrchr)(name, ')');

    /* What may follow a parameter list is qualifiers, not more of the name. */
    if (!at || VG_(strpbrk)(at, ":>}"))
        return text_intern(name);
    for (Int depth = 1; depth > 0 && at > name;) {
        at--;
        depth += (*at == ')') - (*at == '(');
    }
    SizeT length = at - name;
    Bool is_call_operator = length >= 8 && text_starts_with(at - 8, "operator()");
    return length && !is_call_operator ? text_intern_part(name, length) : text_intern(name);
}

/* The length of the token at `at`: one character, unless it holds a < or > that is no bracket. */
static SizeT token_length(const HChar *name, const HChar *at)
{
    SizeT word = VG_(strlen)("operator");

    if (text_starts_with(at, "operator") && (at == name || !is_word_character(at[-1])))
        return word + VG_(strspn)(at + word, "<>=-");
    return text_starts_with(at, "->") ? 2 : 1;
}

/* In Rust, a bracket that follows no name opens "<Type as Trait>", which is part of the name. */
static const HChar *replace_templates(const HChar *name, const HChar *replacement)
{
    XArray *result = NEW_ARRAY(HChar);
    Int depth = 0;

    for (const HChar *at = name; *at; at += token_length(name, at)) {
        if (depth > 0) {
            depth += (*at == '<') - (*at == '>');
        } else if (*at == '<' && at > name && at[-1] != '<' && at[-1] != ':') {
            VG_(xaprintf)(result, "%s", replacement);
            depth = 1;
        } else {
            VG_(addBytesToXA)(result, at, (Word)token_length(name, at));
        }
    }
    return text_finish(result);
}

const HChar *name_with_empty_templates(const HChar *name)
{
    return replace_templates(name, "<>");
}

/* What follows the last `separator` that is outside all brackets and before any "operator". */
static const HChar *after_last(const HChar *name, const HChar *separator)
{
    const HChar *rest = name;
    Int depth = 0;

    for (const HChar *at = name; *at && token_length(name, at) <= 2; at++) {
        depth += (VG_(strchr)("(<{", *at) != NULL) - (VG_(strchr)(")>}", *at) != NULL);
        if (depth == 0 && text_starts_with(at, separator))
            rest = at + VG_(strlen)(separator);
    }
    return rest;
}

const HChar *name_without_signature(const HChar *name)
{
    return text_intern(after_last(without_parameters(name), " "));
}

const HChar *name_qualified(const HChar *name)
{
    const HChar *bare = replace_templates(name_without_signature(name), "");
    const HChar *abi_tag = VG_(strstr)(bare, "[abi:");

    return abi_tag ? text_intern_part(bare, abi_tag - bare) : text_intern(bare);
}

const HChar *name_last_part(const HChar *qualified)
{
    return text_intern(after_last(qualified, "::"));
}

Bool names_are_one(const HChar *first, const HChar *second)
{
    return first && second &&
           name_last_part(name_qualified(name_without_clone(first))) ==
               name_last_part(name_qualified(name_without_clone(second)));
}
