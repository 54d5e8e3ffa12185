#include "core/blame/interpreters.h"

#include "core/base/text.h"
#include "core/blame/view.h"
#include "core/model/shares.h"

static bool is_blamed_on(ContextId context, const char *name)
{
    const SourceFrame *frame = view_frame(view_for_lists(context));

    return frame->object ? frame->object->interpreter == name : frame->language != NULL;
}

static Long bytes_of_interpreter(const Array *usage, const char *name)
{
    Long bytes = 0;

    for (size_t i = 0; i < array_size(usage); i++) {
        const Share *share = ARRAY_AT(Share, usage, i);

        bytes += is_blamed_on(share->context, name) ? share->bytes : 0;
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

bool interpreter_is_importing(ContextId context)
{
    for (View view = view_whole(context, ~0U); view_frame(view); view = view_outer(view)) {
        SourceFrame *frame = view_frame(view);

        if (!frame->language || !frame->file)
            continue;
        if (text_starts_with(frame->file, "<frozen importlib."))
            return true;
        /* A library makes code of its own from strings, as for a dataclass. */
        if (!frame_has_role(frame, ROLE_LIBRARY | ROLE_OTHERS) && *frame->file != '<')
            return false;
    }
    return false;
}

bool interpreter_is_cancelling(const Call *call)
{
    const NamedCode *named = call->named;

    return named && strcmp(named->function, "_cancel_all_tasks") == 0 && named->path &&
           text_matches(named->path, "*/asyncio/runners.py");
}

bool interpreter_shows_script(void)
{
    for (unsigned id = 0; id < all_calls.count; id++) {
        if (call_by_id(id)->key.flags & CALL_NAMED)
            return true;
    }
    return false;
}
