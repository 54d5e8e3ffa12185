/* The fields of one record of a profile file. Taking a bad one sets `problem` and gives a harmless
 * value, so a record's reader need check only before it relies on what it has taken. */
#pragma once

#include "core/base/output.h"

typedef struct {
    char *rest;
    const char *problem; /* The first, or NULL. */
} Fields;

void fields_fail(Fields *fields, const char *problem);
bool fields_are_left(const Fields *fields);

/* As much of a word as a message shows. */
const char *field_excerpt(const char *word);

/* Takes the next field only if it is PROFILE_NONE. */
bool field_is_none(Fields *fields);

/* As it is written. */
const char *field_word(Fields *fields);

/* Decoded and interned, or NULL. */
const char *field_text(Fields *fields);

/* Writes a space, and then what that takes. */
void field_write_text(Output *out, const char *text);

/* Decimal, or hexadecimal after 0x. */
ULong field_number(Fields *fields, ULong most);

/* The index of the word among `choices`, which ends with NULL. */
unsigned field_choice(Fields *fields, const char *const *choices);
#define FIELD_CHOICE(fields, ...) field_choice(fields, (const char *const[]){__VA_ARGS__, NULL})
