#include "valgrind/code/loaded.h"

#include "core/base/text.h"
#include "record/process/process.h"
#include "valgrind/code/elf_file.h"
#include "valgrind/platform/sets.h"

typedef struct {
    Addr last_byte;
    CodeObject *object;
} LoadedObject;

static OSet *loaded;

/* The list also holds what was kept from unloaded code, which a lookup by epoch passes over. */
static const DebugInfo *debug_info_for(const CodeObject *object, DiEpoch epoch)
{
    const DebugInfo *info = NULL;

    while ((info = VG_(next_DebugInfo)(info))) {
        Addr text = MAX(VG_(DebugInfo_get_text_avma)(info), object->start);
        Addr text_end = VG_(DebugInfo_get_text_avma)(info) + VG_(DebugInfo_get_text_size)(info);

        if (text < MIN(text_end, object->end) && VG_(find_DebugInfo)(epoch, text) == info)
            break;
    }
    return info;
}

static CodeObject *describe(const NSegment *mapping, const HChar *path)
{
    static const HChar *const linkers[] = {"ld-*", "ld.so*", NULL};
    LoadedCode *code = NEW(LoadedCode);
    CodeObject *object = object_add((CodeObject){.path = text_intern(path),
                                                 .start = mapping->start,
                                                 .end = mapping->end + 1,
                                                 .file_offset = mapping->offset,
                                                 .host = code});

    elf_file_describe(object, mapping);
    object->is_replacement = text_starts_with(text_file_name(object->path), "vgpreload_leakwalk");
    code->epoch = VG_(current_DiEpoch)();
    code->debug_info = debug_info_for(object, code->epoch);
    if (code->debug_info) {
        code->text_start = VG_(DebugInfo_get_text_avma)(code->debug_info);
        code->text_end = code->text_start + VG_(DebugInfo_get_text_size)(code->debug_info);
        object->soname = text_intern(VG_(DebugInfo_get_soname)(code->debug_info));
        code->is_dynamic_linker = text_matches_any(object->soname, linkers);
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
        entry->object->unloaded = true;
        any = True;
        set_delete(loaded, entry->last_byte);
    }
    return any;
}

const HChar *object_path_of(const NSegment *segment)
{
    const HChar *path = segment && segment->kind == SkFileC ? VG_(am_get_filename)(segment) : NULL;

    for (const DebugInfo *info = NULL; path && (info = VG_(next_DebugInfo)(info));) {
        if (VG_(strcmp)(path, VG_(DebugInfo_get_filename)(info)) == 0)
            return path;
    }
    return NULL;
}

/* Valgrind gives no record of free space. */
bool process_is_in_object(Addr address, AddressRange *same)
{
    const NSegment *segment = VG_(am_find_nsegment)(address);

    *same = segment ? (AddressRange){segment->start, segment->end}
                    : (AddressRange){VG_PGROUNDDN(address), address | (VKI_PAGE_SIZE - 1)};
    return segment && segment->hasR && object_path_of(segment);
}
