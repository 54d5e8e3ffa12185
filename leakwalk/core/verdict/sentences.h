/* The verdict's sentences. They are not interned, since a script can ask for them without end. */
#pragma once

#include "core/base/text.h"

/* Destroys the buffer. */
static inline char *take_text(Buffer *buffer)
{
    char *text = text_copy(buffer_text(buffer));

    buffer_destroy(buffer);
    return text;
}

static inline PRINTF_LIKE(1, 2) char *new_text(const char *format, ...)
{
    Buffer buffer = buffer_start();
    va_list arguments;

    va_start(arguments, format);
    platform_print(&buffer.out, format, arguments);
    va_end(arguments);
    return take_text(&buffer);
}

/* Adds one to an Array of char *. */
#define SAY(sentences, ...) array_add(sentences, &(char *){new_text(__VA_ARGS__)})
