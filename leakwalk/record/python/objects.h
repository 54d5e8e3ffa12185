/* CPython's objects, known by their pointers to their types. It needs no symbols, and reads only
 * fields that have had the same places in all of Python 3, or in all its free-threaded builds. */
#pragma once

#include "record/observed/process.h"

/* What one scan has learnt. It starts with only its process. */
typedef struct {
    Process *process;
    bool knows_build, is_free_threaded; /* The first type that is found tells which. */
    struct PythonType {
        Addr address;
        const char *class; /* NULL if this is no type. */
        size_t least_size;
        bool is_collected;
    } recent[1024];
} PythonTypes;

/* "Python " and the name of the type of the object in a block, interned. NULL if it holds none. */
const char *python_class_of(PythonTypes *types, const Block *block);

/* Whether a word is a link in one of the lists by which the cycle collector finds every container.
 * Such a link keeps nothing alive. */
bool python_is_collectors_link(Process *process, Addr address, Addr word);

/* Whether a block starts with a count of references that never falls. */
bool python_is_immortal(Process *process, const Block *block);
