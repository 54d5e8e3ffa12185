#include "blame/symbols.h"

#include "base/text.h"
#include "blame/debug_info.h"
#include "blame/names.h"
#include "blame/pascal.h"

typedef struct {
    VgHashNode node; /* Keyed by address. */
    const CodeObject *object;
    Bool is_tail_call;
    XArray *frames; /* Of SourceFrame, innermost first. */
} Place;

/* Valgrind renames what runs before main too, but which functions that is varies with its version.
 */
static const HChar *readable_name(const HChar *function)
{
    static const HChar *const start_up[] = {"__libc_start_main",
                                            "__libc_start_main.*",
                                            "__libc_start_call_main",
                                            "generic_start_main*",
                                            "_start",
                                            NULL};

    if (!VG_(clo_show_below_main) &&text_matches_any(function, start_up))
        return text_intern("(below main)");
    return pascal_readable(function);
}

static XArray *look_up(const CodeObject *object, Addr address, Bool is_tail_call)
{
    XArray *frames = debug_info_frames(object, address);

    for (Word i = 0; i < array_size(frames); i++) {
        SourceFrame *frame = ARRAY_AT(SourceFrame, frames, i);

        frame->address = address;
        frame->object = object;
        frame->kind = i + 1 < array_size(frames) ? SOURCE_INLINED : SOURCE_CALLER;
        frame->left_by_tail_call = is_tail_call && frame->kind == SOURCE_CALLER;
        if (frame->function)
            frame->function = readable_name(frame->function);
    }
    return frames;
}

typedef struct {
    const SourceFrame *frame;
    const HChar *word; /* The last part of its function's name. */
    Bool is_at_heading;
} HeadingSearch;

/* Debug info gives a function's first line only where it has a copy that is not inlined. */
static Bool find_heading(const HChar *name, Addr start, void *data)
{
    enum { LONGEST_HEADING = 5 };
    HeadingSearch *search = data;

    if (!VG_(strstr)(name, search->word) || VG_(strchr)(name, '.') ||
        !names_are_one(debug_info_demangle(name), search->word))
        return True;
    XArray *at_entry = debug_info_frames(search->frame->object, start);
    const SourceFrame *entry = ARRAY_AT(SourceFrame, at_entry, array_size(at_entry) - 1);
    search->is_at_heading =
        entry->file == search->frame->file && entry->line - search->frame->line <= LONGEST_HEADING;
    VG_(deleteXA)(at_entry);
    return !search->is_at_heading;
}

/* gcc splits a function, and may inline the second part back. Debug info then has the function call
 * itself from its own heading, where no real call can be. */
static void merge_split_parts(XArray *frames)
{
    for (Word i = array_size(frames) - 1; i > 0; i--) {
        SourceFrame *outer = ARRAY_AT(SourceFrame, frames, i);
        SourceFrame *inner = ARRAY_AT(SourceFrame, frames, i - 1);
        if (outer->line >= inner->line || outer->file != inner->file ||
            !names_are_one(inner->function, outer->function))
            continue;
        HeadingSearch search = {outer, name_last_part(name_qualified(inner->function)), False};
        debug_info_each_function(outer->object, find_heading, &search);
        if (search.is_at_heading) {
            outer->line = inner->line;
            VG_(removeIndexXA)(frames, i - 1);
        }
    }
}

static Word compare_places(const void *first, const void *second)
{
    const Place *one = first;
    const Place *other = second;

    return one->object != other->object || one->is_tail_call != other->is_tail_call;
}

const XArray *symbols_of_place(const CodeObject *object, Addr address, Bool is_tail_call)
{
    static VgHashTable *places;
    Place wanted = {.node.key = address, .object = object, .is_tail_call = is_tail_call};

    Place *place = HASH_NODE_LIKE(Place, places, wanted, compare_places);
    if (!place->frames) {
        place->frames = look_up(object, address, is_tail_call);
        merge_split_parts(place->frames);
    }
    return place->frames;
}

static void add_frames(XArray *list, const XArray *frames)
{
    for (Word i = 0; i < array_size(frames); i++)
        VG_(addToXA)(list, &(SourceFrame *){VG_(indexXA)(frames, i)});
}

static SourceFrame **frames_of(const Call *call)
{
    static SourceFrame signal_note = NOTE_FRAME("(signal handler called)");
    XArray *list = NEW_ARRAY(SourceFrame *);

    if (call->key.flags & CALL_LEFT)
        add_frames(list, symbols_of_place(call->target_object, call->key.target, True));
    if (call->key.flags & CALL_SIGNAL)
        VG_(addToXA)(list, &(SourceFrame *){&signal_note});
    if (call->address)
        add_frames(list, symbols_of_place(call->object, call->address, False));

    SourceFrame **frames = NEW_ZEROED(SourceFrame *, array_size(list) + 1);
    for (Word i = 0; i < array_size(list); i++)
        frames[i] = *ARRAY_AT(SourceFrame *, list, i);
    VG_(deleteXA)(list);
    return frames;
}

SourceFrame *const *symbols_of_call(const Call *call)
{
    static Table by_call;

    while (by_call.count <= call->id)
        table_append(&by_call, sizeof(SourceFrame **));
    SourceFrame ***frames = TABLE_AT(SourceFrame **, by_call, call->id);
    if (!*frames)
        *frames = frames_of(call);
    return *frames;
}
