#include "report/profile/fields.h"

#include "base/text.h"
#include "output/profile_format.h"

static const char spaces[] = " \t";

void fields_fail(Fields *fields, const char *problem)
{
    fields->problem = fields->problem ?: problem;
}

Bool fields_are_left(const Fields *fields)
{
    return *fields->rest && !fields->problem;
}

const char *field_word(Fields *fields)
{
    char *word = fields->rest;
    char *end = word + strcspn(word, spaces);

    fields->rest = end + strspn(end, spaces);
    *end = '\0';
    if (!*word)
        fields_fail(fields, "a field is missing");
    return word;
}

Bool field_is_none(Fields *fields)
{
    return text_starts_with(fields->rest, PROFILE_NONE) && strcspn(fields->rest, spaces) == 1 &&
           field_word(fields);
}

const char *field_text(Fields *fields)
{
    if (field_is_none(fields))
        return NULL;
    g_autofree char *text = g_uri_unescape_string(field_word(fields), NULL);
    if (!text)
        fields_fail(fields, "a % is not followed by a character's code");
    return text_intern(text ?: "");
}

ULong field_number(Fields *fields, ULong most)
{
    const char *word = field_word(fields);
    Bool is_hexadecimal = text_starts_with(word, "0x");
    guint64 number = 0;

    if (!g_ascii_string_to_unsigned(is_hexadecimal ? word + 2 : word, is_hexadecimal ? 16 : 10, 0,
                                    most, &number, NULL))
        fields_fail(fields, text_format("'%.40s' is not a number from 0 to %llu", word, most));
    return fields->problem ? 0 : number;
}

UInt field_choice(Fields *fields, const char *const *choices)
{
    const char *word = field_word(fields);

    for (UInt i = 0; choices[i]; i++) {
        if (strcmp(word, choices[i]) == 0)
            return i;
    }
    fields_fail(fields, text_format("'%.40s' has no meaning here", word));
    return 0;
}
