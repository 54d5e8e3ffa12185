#include "stacks/objects.h"

#include "base/sets.h"
#include "base/text.h"
#include "stacks/elf_file.h"

typedef struct {
    Addr last_byte;
    CodeObject *object;
} LoadedObject;

Table all_objects;
static OSet *loaded;

/* The list also holds what was kept from unloaded code, which a lookup by epoch passes over. */
static const DebugInfo *debug_info_for(const CodeObject *object)
{
    const DebugInfo *info = NULL;

    while ((info = VG_(next_DebugInfo)(info))) {
        Addr text = MAX(VG_(DebugInfo_get_text_avma)(info), object->start);
        Addr text_end = VG_(DebugInfo_get_text_avma)(info) + VG_(DebugInfo_get_text_size)(info);

        if (text < MIN(text_end, object->end) && VG_(find_DebugInfo)(object->epoch, text) == info)
            break;
    }
    return info;
}

static CodeObject *describe(const NSegment *mapping, const HChar *path)
{
    static const HChar *const linkers[] = {"ld-*", "ld.so*", NULL};
    UInt id = table_append(&all_objects, sizeof(CodeObject));
    CodeObject *object = TABLE_AT(CodeObject, all_objects, id);

    object->id = id;
    object->path = text_intern(path);
    object->start = mapping->start;
    object->end = mapping->end + 1;
    object->file_offset = mapping->offset;
    elf_file_describe(object, mapping);
    object->epoch = VG_(current_DiEpoch)();
    object->is_replacement = text_starts_with(text_file_name(object->path), "vgpreload_leakwalk");

    const DebugInfo *info = object->debug_info = debug_info_for(object);
    if (info) {
        object->text_start = VG_(DebugInfo_get_text_avma)(info);
        object->text_end = object->text_start + VG_(DebugInfo_get_text_size)(info);
        object->soname = text_intern(VG_(DebugInfo_get_soname)(info));
        object->is_dynamic_linker = text_matches_any(object->soname, linkers);
    }
    return object;
}

const CodeObject *object_at(Addr address)
{
    if (!loaded)
        loaded = NEW_SET(LoadedObject, last_byte);
    LoadedObject *entry = set_first_from(loaded, address);
    if (entry && entry->object->start <= address)
        return entry->object;

    const NSegment *found = VG_(am_find_nsegment)(address);
    const HChar *path = found && found->kind == SkFileC ? VG_(am_get_filename)(found) : NULL;
    if (!path || !found->hasX)
        return NULL;
    NSegment mapping = *found; /* Allocating can move Valgrind's record. */

    /* mprotect can join mappings that were described apart. */
    if (entry)
        mapping.end = MIN(mapping.end, entry->object->start - 1);
    entry = set_new_node(loaded, sizeof *entry);
    *entry = (LoadedObject){mapping.end, describe(&mapping, path)};
    VG_(OSetGen_Insert)(loaded, entry);
    return entry->object;
}

Bool objects_unmap(Addr start, SizeT length)
{
    Bool any = False;
    LoadedObject *entry;

    while (loaded && (entry = set_first_from(loaded, start)) &&
           entry->object->start < start + length) {
        entry->object->unloaded = any = True;
        set_delete(loaded, entry->last_byte);
    }
    return any;
}
