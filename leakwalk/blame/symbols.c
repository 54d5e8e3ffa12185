#include "blame/symbols.h"

#include "arch/arch.h"
#include "base/text.h"
#include "blame/names.h"
#include "blame/pascal.h"
#include "stacks/functions.h"

typedef struct {
    VgHashNode node; /* Keyed by address. */
    const CodeObject *object;
    Bool is_tail_call;
    XArray *frames; /* Of SourceFrame, innermost first. */
} Place;

static const HChar *unescaped(const HChar *start, const HChar *end)
{
    XArray *characters = NEW_ARRAY(HChar);

    for (; start < end; start++) {
        HChar character = *start;

        if (character == '&') {
            character = (HChar)(start[1] == 'l' ? '<' : start[1] == 'g' ? '>' : '&');
            start = VG_(strchr)(start, ';');
        }
        VG_(addToXA)(characters, &character);
    }
    return text_finish(characters);
}

static const HChar *element(const HChar *xml, const HChar *opening_tag)
{
    const HChar *start = VG_(strstr)(xml, opening_tag);

    if (!start)
        return NULL;
    start += VG_(strlen)(opening_tag);
    return unescaped(start, VG_(strchr)(start, '<'));
}

/* The plain description is "0xADDRESS: FUNCTION (FILE:LINE)". */
static const HChar *file_as_shown(const HChar *description, const HChar *function)
{
    const HChar *start = VG_(strchr)(description, ' ') + 1;

    start += VG_(strlen)(function ?: "???") + VG_(strlen)(" (");
    return text_intern_part(start, VG_(strrchr)(description, ':') - start);
}

/* Only a description has an inlined frame's file and line, and only its XML form can be taken apart
 * whatever the names hold. */
static void describe(SourceFrame *frame, const InlIPCursor *cursor)
{
    DiEpoch epoch = frame->object->epoch;
    Bool wants_xml = VG_(clo_xml);

    VG_(clo_xml) = True;
    const HChar *xml = VG_(describe_IP)(epoch, frame->address, cursor);
    frame->function = element(xml, "<fn>");
    frame->file = element(xml, "<file>");
    if (frame->file == text_intern("???"))
        frame->file = NULL;
    if (frame->file) {
        frame->directory = element(xml, "<dir>");
        frame->line = VG_(strtoll10)(element(xml, "<line>"), NULL);
        VG_(clo_xml) = False;
        frame->shown_file =
            file_as_shown(VG_(describe_IP)(epoch, frame->address, cursor), frame->function);
    }
    VG_(clo_xml) = wants_xml;
    if (frame->function == text_intern("UnknownInlinedFun"))
        frame->function = NULL;
    if (frame->function)
        frame->function = pascal_readable(frame->function);
}

static XArray *look_up(const CodeObject *object, Addr address, Bool is_tail_call)
{
    XArray *frames = NEW_ARRAY(SourceFrame);
    InlIPCursor *cursor = object ? VG_(new_IIPC)(object->epoch, address) : NULL;
    SourceFrame frame;

    VG_(hintSizeXA)(frames, 1);
    do {
        frame = (SourceFrame){.address = address, .object = object};
        if (object)
            describe(&frame, cursor);
        frame.kind = VG_(next_IIPC)(cursor) ? SOURCE_INLINED : SOURCE_CALLER;
        frame.left_by_tail_call = is_tail_call && frame.kind == SOURCE_CALLER;
        VG_(addToXA)(frames, &frame);
    } while (frame.kind == SOURCE_INLINED);
    VG_(delete_IIPC)(cursor);
    return frames;
}

typedef struct {
    const SourceFrame *frame;
    const HChar *word; /* The last part of its function's name. */
    Bool is_at_heading;
} HeadingSearch;

/* Debug info gives a function's first line only where it has a copy that is not inlined. */
static Bool find_heading(Function symbol, Bool is_code, void *data)
{
    enum { LONGEST_HEADING = 5 };
    HeadingSearch *search = data;
    const HChar *name;

    if (!is_code || !VG_(strstr)(symbol.name, search->word) || VG_(strchr)(symbol.name, '.'))
        return True;
    VG_(demangle)(True, False, symbol.name, &name);
    if (!names_are_one(text_intern(name), search->word))
        return True;
    XArray *at_entry = look_up(search->frame->object, symbol.entry, False);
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
            !outer->object->debug_info || !names_are_one(inner->function, outer->function))
            continue;
        HeadingSearch search = {outer, name_last_part(name_qualified(inner->function)), False};
        symbols_each(outer->object->debug_info, find_heading, &search);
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

static void add_place(XArray *list, const CodeObject *object, Addr address, Bool is_tail_call)
{
    static VgHashTable *places;
    Place wanted = {.node.key = address, .object = object, .is_tail_call = is_tail_call};

    if (!places)
        places = VG_(HT_construct)("source places");
    Place *place = VG_(HT_gen_lookup)(places, &wanted, compare_places);
    if (!place) {
        place = NEW(Place);
        *place = wanted;
        place->frames = look_up(object, address, is_tail_call);
        merge_split_parts(place->frames);
        VG_(HT_add_node)(places, place);
    }
    for (Word i = 0; i < array_size(place->frames); i++)
        VG_(addToXA)(list, &(SourceFrame *){VG_(indexXA)(place->frames, i)});
}

static SourceFrame **frames_of(const Call *call)
{
    static SourceFrame signal_note = NOTE_FRAME("(signal handler called)");
    XArray *list = NEW_ARRAY(SourceFrame *);

    if (call->key.flags & CALL_LEFT)
        add_place(list, call->target_object, call->key.target, True);
    if (call->key.flags & CALL_SIGNAL)
        VG_(addToXA)(list, &(SourceFrame *){&signal_note});
    if (call->key.return_address)
        add_place(list, call->object, arch_call_address(call->key.return_address), False);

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
