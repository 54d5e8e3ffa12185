/* The dynamic loader maps libraries, and allocates each thread's table of thread-local storage. */
#pragma once

#include "core/base/text.h"
#include "core/model/contexts.h"

/* Whether the loader made the innermost call. */
static inline bool context_is_in_loader(ContextId context)
{
    static const char *const names[] = {"ld-*.so*", "ld.so*", NULL};
    const CodeObject *object = context_is_root(context) ? NULL : context_call(context)->object;

    return object && text_matches_any(text_file_name(object->path), names);
}
