#include "core/base/output.h"

void print(Output *out, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    platform_print(out, format, arguments);
    va_end(arguments);
}

static void write_to_buffer(Output *out, const char *bytes, size_t count)
{
    array_add_many(((Buffer *)out)->bytes, bytes, count);
}

Buffer buffer_start(void)
{
    return (Buffer){{write_to_buffer}, NEW_ARRAY(char)};
}

void buffer_add(Buffer *buffer, char character)
{
    Array *bytes = buffer->bytes;

    if (LIKELY(bytes->count < bytes->capacity))
        ((char *)bytes->elements)[bytes->count++] = character;
    else
        array_add(bytes, &character);
}

const char *buffer_text(Buffer *buffer)
{
    array_truncate(buffer->bytes, array_add(buffer->bytes, ""));
    return buffer->bytes->elements;
}

void buffer_destroy(Buffer *buffer)
{
    array_delete(buffer->bytes);
    buffer->bytes = NULL;
}
