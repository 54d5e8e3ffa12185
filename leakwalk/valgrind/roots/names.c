/* Says which root a word belongs to. */
#include "core/base/text.h"
#include "record/heap/mappings.h"
#include "record/stacks/call_index.h"
#include "valgrind/arch/arch.h"
#include "valgrind/code/loaded.h"
#include "valgrind/platform/core_log.h"
#include "valgrind/roots/area.h"
#include "valgrind/roots/object_file.h"
#include "valgrind/stacks/recorder.h"

/* With --read-var-info=yes the core says "Location ... is N bytes inside NAME.FIELD,". A whole
 * variable it calls 'global var "NAME"' or 'local var "NAME"'. */
static const HChar *variable_at(Addr word)
{
    XArray *location = VG_(newXA)(VG_(malloc), "location", VG_(free), sizeof(HChar));
    XArray *declaration = VG_(newXA)(VG_(malloc), "declaration", VG_(free), sizeof(HChar));
    Bool wants_xml = VG_(clo_xml);

    CoreLog log = core_log_mute(); /* It warns of each operation of DWARF that it does not know. */
    VG_(clo_xml) = False;
    Bool found = VG_(get_data_description)(location, declaration, VG_(current_DiEpoch)(), word);
    VG_(clo_xml) = wants_xml;
    core_log_restore(log);
    const HChar *name = found ? VG_(strstr)(VG_(indexXA)(location, 0), " inside ") : NULL;
    if (name) {
        const HChar *quote = VG_(strchr)(name, '"');

        name = quote ? quote + 1 : name + VG_(strlen)(" inside ");
        name = text_intern_part(name, VG_(strcspn)(name, "\","));
    }
    VG_(deleteXA)(location);
    VG_(deleteXA)(declaration);
    return name;
}

/* A word belongs to the function that made the outermost call below it. */
static Root frame_root(NamedArea *area, Addr word)
{
    const Frame *top = recorder_top(area->thread);
    Root root = area->root;

    for (area->frame = area->frame ?: top; frame_sp(area->frame) <= word;)
        area->frame--;
    Addr inside = area->frame == top ? arch_return_address_for(VG_(get_IP)(area->thread))
                                     : area->frame[1].return_address;
    root.address = frame_sp(area->frame);
    root.call = inside ? call_intern((CallKey){inside, 0, 0}) : NULL;
    return root;
}

/* An object's data lies just above its code. Two copies of one file can be loaded at once. */
static const CodeObject *object_with_data(const HChar *path, Addr word)
{
    Addr nearest = 0;

    for (const DebugInfo *info = NULL; (info = VG_(next_DebugInfo)(info));) {
        Addr text = VG_(DebugInfo_get_text_avma)(info);

        if (nearest < text && text <= word &&
            VG_(strcmp)(VG_(DebugInfo_get_filename)(info), path) == 0)
            nearest = text;
    }
    return object_at(nearest);
}

/* Valgrind knows only the usual sections, but one with another name is in the object's file too. */
static const HChar *path_with_data(Addr word)
{
    const HChar *path;

    if (VG_(DebugInfo_sect_kind)(&path, word) != Vg_SectUnknown)
        return path;
    return object_path_of(VG_(am_find_nsegment)(word));
}

static Root memory_root(NamedArea *area, Addr word)
{
    const HChar *name = NULL;
    PtrdiffT offset = 0;
    Bool is_named = VG_(get_datasym_and_offset)(VG_(current_DiEpoch)(), word, &name, &offset);
    const HChar *path = is_named && area->root.object ? NULL : path_with_data(word);

    if (is_named || path) {
        if (path && !area->root.object)
            area->root.object = object_with_data(path, word);
        return (Root){ROOT_GLOBAL, .address = is_named ? word - offset : word,
                      .object = area->root.object, .symbol = is_named ? text_intern(name) : NULL};
    }
    const Mapping *mapping = mapping_at(word);
    return (Root){ROOT_MAPPING, .address = mapping ? mapping->range.first : VG_PGROUNDDN(word),
                  .context = mapping ? mapping->context : CONTEXT_START_UP};
}

bool process_describe_word(RootArea *plain_area, Addr word, Addr value, Root *root,
                           const char **variable)
{
    enum {
        MOST_NAMED = 256
    }; /* Words for each root: Valgrind searches all variables for each word. */
    NamedArea *area = (NamedArea *)plain_area;

    if (area->root.kind == ROOT_GLOBAL && object_file_has_word(word, value))
        return false;
    *root = area->root.kind == ROOT_GLOBAL ? memory_root(area, word)
            : area->thread                 ? frame_root(area, word)
                                           : area->root;
    area->words_named = root->address == area->named_root ? area->words_named + 1 : 1;
    area->named_root = root->address;
    if (VG_(clo_read_var_info) &&area->words_named <= MOST_NAMED &&
        (root->kind == ROOT_GLOBAL || root->kind == ROOT_STACK))
        *variable = variable_at(word);
    return true;
}
