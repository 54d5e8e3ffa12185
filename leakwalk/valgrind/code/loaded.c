#include "valgrind/code/loaded.h"

#include "core/base/text.h"
#include "core/base/tree.h"
#include "core/elf/elf_file.h"
#include "record/scan/own_process.h"
#include "record/stacks/call_index.h"

typedef struct {
    TreeNode node; /* The key is the object's last byte. */
    CodeObject *object;
} LoadedObject;

/* What an object's `host` points to. */
typedef struct {
    LoadedCode code;
    struct vg_stat file; /* Zeros if it was gone by the time that we looked. */
    Bool is_reloaded;
} Load;

typedef struct {
    HashNode node;
    CodeObject *object;
} KnownObject;

static Tree loaded;
static HashTable known_objects;

/* Valgrind's list also has the debug info of unloaded objects, which a lookup by epoch skips. */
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

static Load *load_of(const CodeObject *object)
{
    return object->host;
}

/* Compares both identity and file status: timestamps are coarse, and two files with no build id may
 * differ only in their symbols. */
static bool loads_differ(const void *wanted, const void *stored)
{
    const CodeObject *one = ((const KnownObject *)wanted)->object;
    const CodeObject *other = ((const KnownObject *)stored)->object;
    const struct vg_stat *file = &load_of(one)->file;
    const struct vg_stat *other_file = &load_of(other)->file;

    return !other->unloaded || !code_of(other)->debug_info || !file->size ||
           one->path != other->path || one->start != other->start || one->end != other->end ||
           one->file_offset != other->file_offset ||
           one->identity.build_id != other->identity.build_id ||
           one->identity.text_checksum != other->identity.text_checksum ||
           file->size != other_file->size ||
           (!one->identity.build_id &&
            (file->ino != other_file->ino || file->ctime != other_file->ctime ||
             file->ctime_nsec != other_file->ctime_nsec));
}

static CodeObject *add_object(CodeObject description)
{
    static const HChar *const linkers[] = {"ld-*", "ld.so*", NULL};
    Load *load = NEW(Load);
    LoadedCode *code = &load->code;

    *load = *load_of(&description);
    description.host = load;
    CodeObject *object = object_add(description);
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

/* This is done as it is loaded, since a long run may outlast the file. */
static void read_identity(CodeObject *object)
{
    ElfFile file = elf_read_header(VG_(fd_open)(object->path, VKI_O_RDONLY, 0));

    object->bias = elf_bias(&file, object);
    object->identity = elf_identity(&file);
    if (file.descriptor >= 0)
        VG_(close)(file.descriptor);
}

static CodeObject *describe(const NSegment *mapping, const HChar *path)
{
    Load load = {0};
    CodeObject found = {.path = text_intern(path),
                        .start = mapping->start,
                        .end = mapping->end + 1,
                        .file_offset = mapping->offset,
                        .host = &load};

    read_identity(&found);
    if (sr_isError(VG_(stat)(found.path, &load.file)))
        load.file = (struct vg_stat){0};

    KnownObject wanted = {{found.start + (Addr)found.path + (Addr)found.identity.build_id}, &found};
    KnownObject *known = HASH_NODE_LIKE(KnownObject, known_objects, wanted, loads_differ);
    if (known->object == &found)
        return known->object = add_object(found);

    known->object->unloaded = false;
    load_of(known->object)->is_reloaded = True;
    load_of(known->object)->code.is_searched = False;
    calls_restore(known->object);
    return known->object;
}

const CodeObject *object_at(Addr address)
{
    LoadedObject *entry = tree_at_or_above(&loaded, address);

    if (entry && entry->object->start <= address)
        return entry->object;

    const NSegment *found = VG_(am_find_nsegment)(address);
    const HChar *path = segment_path(found);
    if (!path || !found->hasX)
        return NULL;
    NSegment mapping = *found; /* Allocating can move Valgrind's record. */

    /* mprotect can join mappings that were described apart. */
    if (entry)
        mapping.end = MIN(mapping.end, entry->object->start - 1);
    entry = NEW(LoadedObject);
    *entry = (LoadedObject){{.key = mapping.end}, describe(&mapping, path)};
    tree_add(&loaded, &entry->node);
    return entry->object;
}

const CodeObject *objects_find(ObjectTest test, const void *data)
{
    Array *texts = NEW_ARRAY(Addr); /* A copy, since each lookup reorders Valgrind's list. */
    const CodeObject *found = NULL;

    for (const DebugInfo *info = NULL; (info = VG_(next_DebugInfo)(info));) {
        if (VG_(DebugInfo_get_text_size)(info))
            array_add(texts, &(Addr){VG_(DebugInfo_get_text_avma)(info)});
    }
    for (size_t i = 0; !found && i < array_size(texts); i++) {
        const CodeObject *object = object_at(*ARRAY_AT(Addr, texts, i));

        found = object && test(object, data) ? object : NULL;
    }
    array_delete(texts);
    return found;
}

Bool objects_unmap(Addr start, SizeT length)
{
    Bool any = False;
    Bool any_first_load = False;
    LoadedObject *entry;

    while ((entry = tree_at_or_above(&loaded, start)) && entry->object->start < start + length) {
        entry->object->unloaded = true;
        any = True;
        any_first_load |= !load_of(entry->object)->is_reloaded;
        tree_remove(&loaded, &entry->node);
        platform_release(entry);
    }
    VG_(clo_keep_debuginfo) = !any || any_first_load; /* Read by Valgrind as it unmaps. */
    return any;
}

const HChar *object_path_of(const NSegment *segment)
{
    const HChar *path = segment_path(segment);

    for (const DebugInfo *info = NULL; path && (info = VG_(next_DebugInfo)(info));) {
        if (VG_(strcmp)(path, VG_(DebugInfo_get_filename)(info)) == 0)
            return path;
    }
    return NULL;
}

/* Valgrind has no segment for unmapped memory, so there the answer covers one page. */
bool process_is_in_object(Addr address, AddressRange *same)
{
    const NSegment *segment = VG_(am_find_nsegment)(address);

    *same = segment ? (AddressRange){segment->start, segment->end}
                    : (AddressRange){VG_PGROUNDDN(address), address | (VKI_PAGE_SIZE - 1)};
    return segment && segment->hasR && object_path_of(segment);
}
