#include "core/blame/symbols.h"

#include "core/base/text.h"
#include "core/blame/labels.h"
#include "core/blame/names.h"
#include "core/blame/pascal.h"

typedef struct {
    HashNode node; /* Keyed by address. */
    const CodeObject *object;
    bool is_tail_call;
    Array *frames; /* Of SourceFrame, innermost first. */
} Place;

/* Valgrind renames what runs before main too, but which functions that is varies with its version.
 */
static const char *readable_name(const char *function)
{
    static const char *const start_up[] = {"__libc_start_main",
                                           "__libc_start_main.*",
                                           "__libc_start_call_main",
                                           "generic_start_main*",
                                           "_start",
                                           NULL};

    if (!labels_name_start_up && text_matches_any(function, start_up))
        return text_intern("(below main)");
    return pascal_readable(function);
}

static Array *look_up(const CodeObject *object, Addr address, bool is_tail_call)
{
    Array *frames = platform_frames_at(object, address);

    for (size_t i = 0; i < array_size(frames); i++) {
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
    const char *word; /* The last part of its function's name. */
    bool is_at_heading;
} HeadingSearch;

/* Debug info gives a function's first line only where it has a copy that is not inlined. */
static bool find_heading(const char *name, Addr start, void *data)
{
    enum { LONGEST_HEADING = 5 };
    HeadingSearch *search = data;

    if (!strstr(name, search->word) || strchr(name, '.') ||
        !names_are_one(platform_demangle(name), search->word))
        return true;
    Array *at_entry = platform_frames_at(search->frame->object, start);
    const SourceFrame *entry = ARRAY_AT(SourceFrame, at_entry, array_size(at_entry) - 1);
    search->is_at_heading =
        entry->file == search->frame->file && entry->line - search->frame->line <= LONGEST_HEADING;
    array_delete(at_entry);
    return !search->is_at_heading;
}

/* gcc splits a function, and may inline the second part back. Debug info then has the function call
 * itself from its own heading, where no real call can be. */
static void merge_split_parts(Array *frames)
{
    for (size_t i = array_size(frames) - 1; i > 0; i--) {
        SourceFrame *outer = ARRAY_AT(SourceFrame, frames, i);
        SourceFrame *inner = ARRAY_AT(SourceFrame, frames, i - 1);
        if (outer->line >= inner->line || outer->file != inner->file ||
            !names_are_one(inner->function, outer->function))
            continue;
        HeadingSearch search = {outer, name_last_part(name_qualified(inner->function)), false};
        platform_each_function(outer->object, find_heading, &search);
        if (search.is_at_heading) {
            outer->line = inner->line;
            array_remove(frames, i - 1);
        }
    }
}

static bool places_differ(const void *first, const void *second)
{
    const Place *one = first;
    const Place *other = second;

    return one->object != other->object || one->is_tail_call != other->is_tail_call;
}

const Array *symbols_of_place(const CodeObject *object, Addr address, bool is_tail_call)
{
    static HashTable places;
    Place wanted = {.node.key = address, .object = object, .is_tail_call = is_tail_call};

    Place *place = HASH_NODE_LIKE(Place, places, wanted, places_differ);
    if (!place->frames) {
        place->frames = look_up(object, address, is_tail_call);
        merge_split_parts(place->frames);
    }
    return place->frames;
}

/* All the calls that have one name share a frame, wherever their code was at the time. */
static const Array *frames_of_named(const NamedCode *named)
{
    static Table by_number;
    Array **frames = TABLE_REACH(Array *, by_number, named->number);

    if (*frames)
        return *frames;

    SourceFrame frame = {.language = named->language, .function = named->function};

    if (named->path) {
        const char *name = text_file_name(named->path);

        frame.file = frame.shown_file = text_intern(name);
        frame.directory =
            name > named->path ? text_intern_part(named->path, name - 1 - named->path) : NULL;
        frame.line = named->line;
    }
    array_add(*frames = NEW_ARRAY(SourceFrame), &frame);
    return *frames;
}

const Array *symbols_of_caller(const Call *call)
{
    return call->named ? frames_of_named(call->named)
                       : symbols_of_place(call->object, call->address, false);
}

static void add_frames(Array *list, const Array *frames)
{
    for (size_t i = 0; i < array_size(frames); i++)
        array_add(list, &(SourceFrame *){array_at(frames, i)});
}

static SourceFrame **frames_of(const Call *call)
{
    static SourceFrame signal_note = NOTE_FRAME("(signal handler called)");
    Array *list = NEW_ARRAY(SourceFrame *);

    if (call->label) {
        SourceFrame *note = NEW(SourceFrame);

        *note = (SourceFrame)NOTE_FRAME(call->label);
        array_add(list, &note);
    }
    if (call->key.flags & CALL_LEFT)
        add_frames(list, symbols_of_place(call->target_object, call->key.target, true));
    if (call->key.flags & CALL_SIGNAL)
        array_add(list, &(SourceFrame *){&signal_note});
    if (call->address || call->named)
        add_frames(list, symbols_of_caller(call));

    SourceFrame **frames = NEW_ZEROED(SourceFrame *, array_size(list) + 1);
    for (size_t i = 0; i < array_size(list); i++)
        frames[i] = *ARRAY_AT(SourceFrame *, list, i);
    array_delete(list);
    return frames;
}

static Table by_call;

/* A view may still have the old list. */
void symbols_forget_call(const Call *call)
{
    *TABLE_REACH(SourceFrame **, by_call, call->id) = NULL;
}

SourceFrame *const *symbols_of_call(const Call *call)
{
    SourceFrame ***frames = TABLE_REACH(SourceFrame **, by_call, call->id);

    if (!*frames)
        *frames = frames_of(call);
    return *frames;
}
