/* The strings of a V8 heap snapshot, which the rest of it gives by number. */
#pragma once

#include "report/host/host.h"

typedef struct {
    Buffer json;
    unsigned count;
    HashTable shared;
} V8Strings;

/* The empty string is number 0. */
V8Strings v8_strings_start(void);

/* A new number at each call. It keeps nothing but the JSON. */
unsigned v8_string_add(V8Strings *strings, const char *text);

/* The same number at each call. The text is interned. */
unsigned v8_string_shared(V8Strings *strings, const char *text);

/* Writes the array's elements, and frees them. */
void v8_strings_finish(V8Strings *strings, Output *out);
