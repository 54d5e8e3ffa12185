/* Code that is in no ELF object, and is known only by what a runtime calls it: a line of a script,
 * or a function that was compiled as the program ran. Each is stored once, and is never removed. */
#pragma once

#include "core/base/containers.h"

#define LANGUAGE_PYTHON "Python"
#define LANGUAGE_JAVASCRIPT "JavaScript"
#define LANGUAGE_JAVA "Java"
#define LANGUAGE_DOTNET ".NET"
#define LANGUAGE_RUNTIME "the runtime" /* Its interpreter, and its stubs. */
#define LANGUAGE_GENERATED "generated code"

/* The strings are interned, and not escaped. */
typedef struct {
    HashNode node;
    const char *language; /* Such as LANGUAGE_PYTHON. */
    const char *function;
    const char *path; /* Of the source file, or NULL. */
    unsigned line;    /* Or 0. */
    unsigned number;  /* From 1. */
} NamedCode;

/* The strings need not be interned. Expected O(their length). */
const NamedCode *named_code(const char *language, const char *function, const char *path,
                            unsigned line);

const NamedCode *named_code_by_number(unsigned number);
