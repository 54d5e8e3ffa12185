#include "report/symbols/name_server.h"

#include "core/answers/pointer_names.h"
#include "core/blame/libraries.h"
#include "report/host/host.h"
#include "report/symbols/debug_files.h"
#include "report/symbols/object_symbols.h"

#include <stdio.h>
#include <stdlib.h>

typedef struct {
    HashNode node; /* Keyed by all that describes it, as interned text. */
    const CodeObject *object;
} Known;

/* NULL if it is empty, or the input has ended. */
static const char *read_field(void)
{
    static char *field;
    static size_t room;

    return getdelim(&field, &room, '\0', stdin) > 1 ? text_intern(field) : NULL;
}

static ULong read_number(void)
{
    return strtoull(read_field() ?: "0", NULL, 10);
}

static void write_field(const char *text)
{
    fputs(text ?: "", stdout);
    putchar('\0');
}

static const CodeObject *read_object(void)
{
    static HashTable all_known;
    CodeObject object = {.path = read_field() ?: ""};

    object.identity.build_id = read_field();
    object.identity.debug_link = read_field();
    object.identity.debug_link_crc = read_number();
    object.identity.text_checksum = read_number();

    const char *key = text_format("%s %s %u", object.path, object.identity.build_id ?: "",
                                  object.identity.text_checksum);
    Known *known = HASH_NODE(Known, all_known, (uintptr_t)key);
    if (!known->object) {
        known->object = object_add(object);
        object_symbols_take(
            &(ProfileFile){.profile.objects = {known->object->id, known->object->id + 1}});
    }
    /* To unpack the C library's DWARF takes longer than all the rest of a write. */
    debug_places.leaves_out_dwarf =
        frame_is_standard_library(&(SourceFrame){.object = known->object});
    return known->object;
}

static void answer_frames(const CodeObject *object)
{
    g_autoptr(Array) frames = platform_frames_at(object, read_number());

    write_field(text_brief("%zu", array_size(frames)));
    for (size_t i = 0; i < array_size(frames); i++) {
        const SourceFrame *frame = array_at(frames, i);

        write_field(frame->function);
        write_field(frame->directory);
        write_field(frame->file);
        write_field(text_brief("%u", frame->line));
    }
}

static void answer_calls(const CodeObject *object)
{
    g_autoptr(Array) sites = object_symbols_call_sites(object, read_number());

    write_field(text_brief("%zu", array_size(sites)));
    for (size_t i = 0; i < array_size(sites); i++) {
        const CallSite *site = array_at(sites, i);

        write_field(text_brief("%lu", site->address));
        write_field(site->callee);
        write_field(site->is_tail_call ? "1" : "0");
    }
}

static void answer_from_types(const CodeObject *object, const char *question)
{
    Addr address = read_number();
    const char *name =
        g_str_equal(question, "constant") ? pointer_namer->constant(object, address, read_field())
        : g_str_equal(question, "field")  ? pointer_namer->field(object, address, read_number())
                                          : pointer_namer->variable(object, address, read_number());

    write_field(name ? text_format("=%s", name) : NULL);
}

int name_server_run(void)
{
    const CodeObject *object = NULL;

    for (const char *question; (question = read_field());) {
        if (g_str_equal(question, "object"))
            object = read_object();
        else if (g_str_equal(question, "open-at"))
            debug_places.open_file = read_field();
        else if (g_str_equal(question, "no-lines"))
            debug_places.leaves_out_dwarf = true;
        else if (g_str_equal(question, "frames"))
            answer_frames(object);
        else if (g_str_equal(question, "calls"))
            answer_calls(object);
        else if (g_str_equal(question, "demangle"))
            write_field(platform_demangle(read_field() ?: ""));
        else if (g_str_equal(question, "variable") || g_str_equal(question, "field") ||
                 g_str_equal(question, "constant"))
            answer_from_types(object, question);
        else
            fflush(stdout);
    }
    return 0;
}
