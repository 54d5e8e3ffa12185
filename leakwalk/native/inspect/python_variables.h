/* The variables of CPython's modules, which are better roots than the interpreter's own. */
#pragma once

#include "native/observer/heaps/heaps.h"

/* Some words of a module's table of names. */
typedef struct {
    Addr start;
    size_t bytes;
    const char *name; /* Such as "app.sessions". Interned. */
} PythonVariable;

/* An Array of them, which covers each block that it marks BLOCK_IS_ROOT. */
Array *python_variables_find(Heaps *heaps);
