/* Looks at a program before it is run, since the loader would silently preload nothing into some.
 */
#pragma once

#include <stdbool.h>

typedef struct {
    const char *path;
    const char *target;
    bool has_allocator_library; /* One that has its own operator new. */
    bool is_go;                 /* And so it ends by a direct system call. */
} Program;

/* Searches PATH, and takes a script for its interpreter. Refuses one that cannot be recorded. */
Program program_examine(const char *name);
