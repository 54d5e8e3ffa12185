/* What core/base/platform.h asks of debug info, from Valgrind's. */
#include "core/base/text.h"
#include "core/blame/source_frame.h"
#include "valgrind/code/functions.h"
#include "valgrind/code/loaded.h"

static const HChar *unescaped(const HChar *start, const HChar *end)
{
    Buffer buffer = buffer_start();

    for (; start < end; start++) {
        HChar character = *start;

        if (character == '&') {
            character = (HChar)(start[1] == 'l' ? '<' : start[1] == 'g' ? '>' : '&');
            start = VG_(strchr)(start, ';');
        }
        buffer_add(&buffer, character);
    }
    return text_finish(&buffer);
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
static void describe(SourceFrame *frame, DiEpoch epoch, Addr address, const InlIPCursor *cursor)
{
    Bool wants_xml = VG_(clo_xml);

    VG_(clo_xml) = True;
    const HChar *xml = VG_(describe_IP)(epoch, address, cursor);
    frame->function = element(xml, "<fn>");
    frame->file = element(xml, "<file>");
    if (frame->file == text_intern("???"))
        frame->file = NULL;
    if (frame->file) {
        frame->directory = element(xml, "<dir>");
        frame->line = VG_(strtoll10)(element(xml, "<line>"), NULL);
        VG_(clo_xml) = False;
        frame->shown_file =
            file_as_shown(VG_(describe_IP)(epoch, address, cursor), frame->function);
    }
    VG_(clo_xml) = wants_xml;
    if (frame->function == text_intern("UnknownInlinedFun") ||
        frame->function == text_intern("AbsOriFnNameNotFound"))
        frame->function = NULL;
}

Array *platform_frames_at(const CodeObject *object, Addr address)
{
    Array *frames = NEW_ARRAY(SourceFrame);
    InlIPCursor *cursor = object ? VG_(new_IIPC)(code_of(object)->epoch, address) : NULL;

    do {
        SourceFrame frame = {0};

        if (object)
            describe(&frame, code_of(object)->epoch, address, cursor);
        array_add(frames, &frame);
    } while (VG_(next_IIPC)(cursor));
    VG_(delete_IIPC)(cursor);
    return frames;
}

typedef struct {
    FunctionVisitor visit;
    void *data;
} Visit;

static Bool visit_if_code(Function symbol, Bool is_code, void *data)
{
    const Visit *visit = data;

    return !is_code || visit->visit(symbol.name, symbol.entry, visit->data);
}

void platform_each_function(const CodeObject *object, FunctionVisitor visit, void *data)
{
    if (code_of(object)->debug_info)
        symbols_each(code_of(object)->debug_info, visit_if_code, &(Visit){visit, data});
}

const HChar *platform_demangle(const HChar *name)
{
    VG_(demangle)(True, False, name, &name);
    return text_intern(name);
}
