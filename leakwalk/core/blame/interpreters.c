#include "core/blame/interpreters.h"

#include "core/blame/view.h"
#include "core/model/shares.h"

const char *interpreter_of_context(ContextId context)
{
    const CodeObject *object = view_frame(view_for_lists(context))->object;

    return object ? object->interpreter : NULL;
}

static Long bytes_of_interpreter(const Array *usage, const char *name)
{
    Long bytes = 0;

    for (size_t i = 0; i < array_size(usage); i++) {
        const Share *share = ARRAY_AT(Share, usage, i);

        bytes += interpreter_of_context(share->context) == name ? share->bytes : 0;
    }
    return bytes;
}

const char *interpreter_of_usage(const Array *usage)
{
    for (unsigned id = 0; id < all_objects.count; id++) {
        const char *name = object_by_id(id)->interpreter;

        if (name && bytes_of_interpreter(usage, name) > usage_total(usage).bytes / 2)
            return name;
    }
    return NULL;
}

bool interpreter_is_present(void)
{
    for (unsigned id = 0; id < all_objects.count; id++) {
        if (object_by_id(id)->interpreter)
            return true;
    }
    return false;
}
