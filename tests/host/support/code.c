#include "support/code.h"

#include <stdlib.h>

#include "core/blame/labels.h"
#include "record/process/process.h"
#include "record/stacks/context_tree.h"

enum { OBJECT_BYTES = 1 << 20, PLACE_BYTES = 16 };

typedef struct {
    HashNode node; /* Keyed by its interned spelling. */
    Addr address;
    const char *frames;
    bool is_entry;
} Place;

static HashTable places;

CodeObject *code_object(const char *path)
{
    Addr start = (all_objects.count + 1) * (Addr)OBJECT_BYTES;

    path = text_intern(path);
    for (unsigned id = 0; id < all_objects.count; id++) {
        if (object_by_id(id)->path == path)
            return object_by_id(id);
    }
    return object_add(
        (CodeObject){.path = path, .start = start, .end = start + OBJECT_BYTES, .bias = start});
}

static Place *place_called(const char *spelling)
{
    Place *place = HASH_NODE(Place, places, (uintptr_t)text_intern(spelling));
    const char *in = strstr(spelling, " in ");

    if (!place->address) {
        const char *path = in ? in + strlen(" in ") : "/bin/program";

        place->address = (*path == '-' ? 0 : code_object(path)->start) + places.count * PLACE_BYTES;
        place->frames = text_intern_part(spelling, in ? (size_t)(in - spelling) : strlen(spelling));
    }
    return place;
}

Addr code_at(const char *place)
{
    return place_called(place)->address;
}

CodeObject *code_object_at(Addr address)
{
    return address < OBJECT_BYTES ? NULL : object_by_id(address / OBJECT_BYTES - 1);
}

void code_add_entry(const char *place)
{
    place_called(place)->is_entry = true;
}

static SourceFrame frame_from(const char *spelling)
{
    const char *function = text_intern_part(spelling, strcspn(spelling, "@"));
    const char *file = strchr(spelling, '@');
    SourceFrame frame = {.function = strcmp(function, "?") != 0 ? function : NULL};

    if (file) {
        const char *path = text_intern_part(file + 1, strcspn(file + 1, ":"));
        const char *name = text_file_name(path);

        frame.file = frame.shown_file = text_intern(name);
        frame.directory = name > path ? text_intern_part(path, name - path - 1) : NULL;
        frame.line = strtoul(strchr(file, ':') + 1, NULL, 10);
    }
    return frame;
}

Array *platform_frames_at(const CodeObject *object, Addr address)
{
    Array *frames = NEW_ARRAY(SourceFrame);
    unsigned number = address % OBJECT_BYTES / PLACE_BYTES - 1;
    g_auto(GStrv) spellings =
        g_strsplit(number < places.count ? HASH_AT(Place, places, number)->frames : "?", "|", -1);

    (void)object;
    for (char **spelling = spellings; *spelling; spelling++) {
        SourceFrame frame = frame_from(*spelling);

        array_add(frames, &frame);
    }
    return frames;
}

void platform_each_function(const CodeObject *object, FunctionVisitor visit, void *data)
{
    for (unsigned number = 0; number < places.count; number++) {
        const Place *place = HASH_AT(Place, places, number);

        if (place->is_entry && code_object_at(place->address) == object &&
            !visit(frame_from(place->frames).function, place->address, data))
            return;
    }
}

const char *platform_demangle(const char *name)
{
    char *cplus_demangle(const char *mangled, int options);
    enum { WITH_PARAMETERS_AND_QUALIFIERS = 3 };
    g_autofree char *readable = cplus_demangle(name, WITH_PARAMETERS_AND_QUALIFIERS);

    return text_intern(readable ?: name);
}

void process_describe_call(Call *call)
{
    call->address = call->key.return_address ? call->key.return_address - 1 : 0;
    call->object = code_object_at(call->address);
    call->target_object = code_object_at(call->key.target);
}

ContextId code_stack(ContextId parent, const char *const *places)
{
    return *places ? context_child(code_stack(parent, places + 1), call_from(*places)) : parent;
}

ContextId numbered_stack(unsigned number)
{
    return STACK(text_format("f%u@a.c:%u", number, number), "main@main.c:1");
}

ContextId random_stack(void)
{
    ContextId context = STACK("main@main.c:1");

    for (unsigned depth = random_below(5); depth > 0; depth--) {
        unsigned function = 1 + random_below(4);

        context = STACK_UNDER(context, text_format("f%u@a.c:%u", function, function));
    }
    return context;
}

const char *view_text(View view)
{
    Buffer text = buffer_start();

    for (const char *joint = ""; view_frame(view); view = view_outer(view), joint = " < ")
        print(&text.out, "%s%s", joint, label_function(view_frame(view)));
    return text_finish(&text);
}

Array *usage_of(const Share *shares, size_t count)
{
    Array *usage = NEW_ARRAY(Share);

    array_add_many(usage, shares, count);
    return usage;
}

Share usage_share(const Array *usage, ContextId context)
{
    Share sum = {.context = context};

    for (size_t i = 0; i < array_size(usage); i++) {
        const Share *share = ARRAY_AT(Share, usage, i);

        sum.bytes += share->context == context ? share->bytes : 0;
        sum.blocks += share->context == context ? share->blocks : 0;
    }
    return sum;
}
