/* What a frame is running: the name and the file of its code object, and the line. */
#pragma once

#include "record/python/layout.h"

/* Text is UTF-8, and is cut to fit. */
typedef struct {
    char function[256], path[1024];
    unsigned line; /* 0 for an instruction that the compiler has added. */
} PythonLine;

/* A str, as UTF-8. It is cut to fit, and at a null character. */
void python_read_text(const PythonLayout *layout, Addr object, char *text, size_t room);

/* From 3.12, such a frame runs no code, but marks a call of the evaluator and is on the C stack. */
bool python_frame_is_marker(const PythonLayout *layout, Addr frame);

/* Only a generator's frame is shown before it has reached the start of its function's body. */
bool python_frame_is_generators(const PythonLayout *layout, Addr frame);

/* The frame's code object. */
Addr python_frame_code(const PythonLayout *layout, Addr frame);

/* False for a frame that Python's own tracebacks leave out. O(the size of the code). */
bool python_frame_line(const PythonLayout *layout, Addr frame, PythonLine *line);

/* Where its characters are. */
Addr python_text_start(const PythonLayout *layout, Addr object);
