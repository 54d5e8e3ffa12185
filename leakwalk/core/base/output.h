/* Somewhere to write: the log, the debugger, a file or memory. Answers and formats take one, and so
 * do not know which. */
#pragma once

#include "core/base/array.h"

typedef struct Output {
    void (*write)(struct Output *out, const char *bytes, size_t count);
} Output;

void print(Output *out, const char *format, ...) PRINTF_LIKE(2, 3);

/* An Output that keeps what it is given. */
typedef struct {
    Output out;
    Array *bytes;
} Buffer;

Buffer buffer_start(void);
void buffer_add(Buffer *buffer, char character);

/* What it holds, with a NUL after it. Good until more is written. */
const char *buffer_text(Buffer *buffer);

void buffer_destroy(Buffer *buffer);
