#include "stacks/objects.h"

#include "base/text.h"

#include <link.h>

typedef struct {
    Addr last_byte;
    CodeObject *object;
} LoadedObject;

static OSet *loaded;

static Bool read_at(Int file, Off64T offset, void *buffer, Int size)
{
    return VG_(lseek)(file, offset, VKI_SEEK_SET) == offset &&
           VG_(read)(file, buffer, size) == size;
}

/* How far above its file offset the linker put the code that a mapping holds. The program headers
 * say so even where the section headers have been stripped. */
static Addr linked_distance(const HChar *path, const NSegment *mapping)
{
    Int file = VG_(fd_open)(path, VKI_O_RDONLY, 0);
    Off64T mapped_end = mapping->offset + (Off64T)(mapping->end - mapping->start);
    ElfW(Ehdr) header;
    ElfW(Phdr) part;
    Addr distance = 0;

    if (file < 0)
        return 0;
    if (read_at(file, 0, &header, sizeof header) && !VG_(memcmp)(&header, ELFMAG, SELFMAG)) {
        for (UInt i = 0; i < header.e_phnum; i++) {
            if (!read_at(file, (Off64T)header.e_phoff + i * (Off64T)sizeof part, &part,
                         sizeof part))
                break;
            if (part.p_type == PT_LOAD && (part.p_flags & PF_X) &&
                (Off64T)part.p_offset <= mapped_end &&
                mapping->offset < (Off64T)part.p_offset + (Off64T)part.p_filesz)
                distance = part.p_vaddr - part.p_offset;
        }
    }
    VG_(close)(file);
    return distance;
}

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
    CodeObject *object = NEW(CodeObject);

    object->path = text_intern(path);
    object->start = mapping->start;
    object->end = mapping->end + 1;
    object->bias = mapping->start - (Addr)mapping->offset - linked_distance(path, mapping);
    object->epoch = VG_(current_DiEpoch)();
    object->is_replacement = text_starts_with(text_file_name(object->path), "vgpreload_leakwalk");

    const DebugInfo *info = object->debug_info = debug_info_for(object);
    if (info) {
        object->text_start = VG_(DebugInfo_get_text_avma)(info);
        object->text_end = object->text_start + VG_(DebugInfo_get_text_size)(info);
        object->is_dynamic_linker = text_matches_any(VG_(DebugInfo_get_soname)(info), linkers);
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
