/* Looks at a program before it is run, since the loader would silently preload nothing into some.
 */
#pragma once

#include <stdbool.h>

typedef struct {
    const char *path;
    const char *target;
    bool has_allocator_library; /* One that has its own operator new. */
} Program;

/* Searches PATH, and takes a script for its interpreter. Refuses one that cannot be recorded. */
Program program_examine(const char *name);

/* Prints "leakwalk: " and the message. */
__attribute__((noreturn, format(printf, 2, 3))) void fail(int status, const char *format, ...);
