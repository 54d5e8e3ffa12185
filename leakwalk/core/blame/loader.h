/* The dynamic loader maps libraries, and allocates each thread's table of thread-local storage. */
#pragma once

#include "core/base/text.h"
#include "core/model/contexts.h"

/* The object can be NULL. */
static inline bool object_is_loader(const CodeObject *object)
{
    static const char *const names[] = {"ld-*.so*", "ld.so*", NULL};

    return object && text_matches_any(text_file_name(object->path), names);
}

/* Whether the loader made the innermost call. */
static inline bool context_is_in_loader(ContextId context)
{
    return !context_is_root(context) && object_is_loader(context_call(context)->object);
}
