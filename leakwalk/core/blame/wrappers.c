#include "core/blame/wrappers.h"

#include "core/blame/names.h"
#include "core/blame/symbols.h"

typedef struct {
    HashNode node; /* Keyed by the offset in its object. */
    CodePlace place;
    unsigned count;
} Wrapper;

typedef struct {
    HashNode node;
    const SourceFrame *frame;
} WrapperLine;

static HashTable wrappers;
static HashTable lines; /* Made when first needed, since that takes debug info. */
static bool lines_are_current;

static Wrapper wrapper_at(CodePlace place)
{
    return (Wrapper){{place.address - (place.object ? place.object->bias : 0)}, .place = place};
}

static bool builds_differ(const void *first, const void *second)
{
    const CodeObject *one = ((const Wrapper *)first)->place.object;
    const CodeObject *other = ((const Wrapper *)second)->place.object;

    if (!one || !other)
        return one != other;
    return one->path != other->path || one->identity.build_id != other->identity.build_id ||
           one->identity.text_checksum != other->identity.text_checksum;
}

static void count_place(CodePlace place, int change)
{
    Wrapper wanted = wrapper_at(place);

    HASH_NODE_LIKE(Wrapper, wrappers, wanted, builds_differ)->count += change;
    lines_are_current = false;
    frames_forget_roles();
}

void wrappers_add(CodePlace place)
{
    count_place(place, 1);
}

void wrappers_withdraw(CodePlace place)
{
    count_place(place, -1);
}

bool wrappers_have_place(CodePlace place)
{
    Wrapper wanted = wrapper_at(place);
    const Wrapper *found = hash_find_like(&wrappers, &wanted, builds_differ);

    return found && found->count;
}

Array *wrappers_places(void)
{
    Array *places = NEW_ARRAY(CodePlace);

    for (unsigned i = 0; i < wrappers.count; i++) {
        if (HASH_AT(Wrapper, wrappers, i)->count)
            array_add(places, &HASH_AT(Wrapper, wrappers, i)->place);
    }
    return places;
}

static WrapperLine line_of(const SourceFrame *frame)
{
    return (WrapperLine){{(uintptr_t)frame->file + frame->line}, frame};
}

/* One line of a template or a macro makes many functions, so the names must agree too. */
static bool lines_differ(const void *first, const void *second)
{
    const SourceFrame *one = ((const WrapperLine *)first)->frame;
    const SourceFrame *other = ((const WrapperLine *)second)->frame;

    return one->file != other->file ||
           name_without_clone(one->function) != name_without_clone(other->function);
}

static bool has_line(const SourceFrame *frame)
{
    return frame->function && frame->file && frame->line;
}

static void collect_lines(void)
{
    Array *places = wrappers_places();

    hash_destroy(&lines);
    for (size_t i = 0; i < array_size(places); i++) {
        const CodePlace *place = ARRAY_AT(CodePlace, places, i);
        const Array *frames = symbols_of_place(place->object, place->address, false);

        for (size_t at = 0; at < array_size(frames); at++) {
            WrapperLine line = line_of(ARRAY_AT(SourceFrame, frames, at));

            if (has_line(line.frame))
                HASH_NODE_LIKE(WrapperLine, lines, line, lines_differ);
        }
    }
    array_delete(places);
    lines_are_current = true;
}

bool wrappers_have_frame(const SourceFrame *frame)
{
    WrapperLine line = line_of(frame);

    if (wrappers_have_place((CodePlace){frame->object, frame->address}))
        return true;
    if (!wrappers.count || !has_line(frame))
        return false;
    if (!lines_are_current)
        collect_lines();
    return hash_find_like(&lines, &line, lines_differ) != NULL;
}
