#include "core/formats/fields.h"

#include "core/base/text.h"
#include "core/formats/profile_format.h"

static const char spaces[] = " \t";

void fields_fail(Fields *fields, const char *problem)
{
    fields->problem = fields->problem ?: problem;
}

const char *field_excerpt(const char *word)
{
    return text_intern_part(word, MIN(strlen(word), 40));
}

bool fields_are_left(const Fields *fields)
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

bool field_is_none(Fields *fields)
{
    return text_starts_with(fields->rest, PROFILE_NONE) && strcspn(fields->rest, spaces) == 1 &&
           field_word(fields);
}

const char *field_text(Fields *fields)
{
    if (field_is_none(fields))
        return NULL;
    Buffer text = buffer_start();
    for (const char *at = field_word(fields); *at && !fields->problem; at++) {
        ULong code = (uint8_t)*at;

        if (*at == '%' && at[1] && at[2] &&
            text_to_integer((char[]){'0', 'x', at[1], at[2], '\0'}, 0xff, &code) && code)
            at += 2;
        else if (*at == '%')
            fields_fail(fields, "a % is not followed by a character's code");
        buffer_add(&text, (char)code);
    }
    return text_finish(&text);
}

ULong field_number(Fields *fields, ULong most)
{
    const char *word = field_word(fields);
    ULong number;

    if (!text_to_integer(word, most, &number))
        fields_fail(fields,
                    text_format("'%s' is not a number from 0 to %llu", field_excerpt(word), most));
    return fields->problem ? 0 : number;
}

unsigned field_choice(Fields *fields, const char *const *choices)
{
    const char *word = field_word(fields);
    int index = text_index_among(word, choices);

    if (index < 0)
        fields_fail(fields, text_format("'%s' has no meaning here", field_excerpt(word)));
    return MAX(index, 0);
}

void field_write_text(Output *out, const char *text)
{
    bool is_none = !text || !*text;

    out->write(out, " " PROFILE_NONE, is_none ? 2 : 1);
    for (const char *at = text, *plain = text; !is_none; at++) {
        uint8_t byte = *at;

        if (byte > ' ' && byte < 0x7f && byte != '%' && (byte != '-' || at > text))
            continue;
        out->write(out, plain, at - plain);
        if (!byte)
            break;
        print(out, "%%%02X", byte);
        plain = at + 1;
    }
}
