#include "native/observer/reading/objects.h"

#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "core/base/text.h"
#include "core/saving/file_reading.h"
#include "native/observer/process/proc.h"
#include "native/observer/process/regions.h"
#include "native/shared/target.h"
#include "record/process/process.h"

static bool is_at_path(int file, const char *path)
{
    struct stat one;
    struct stat other;

    return fstat(file, &one) == 0 && stat(path, &other) == 0 && one.st_dev == other.st_dev &&
           one.st_ino == other.st_ino;
}

/* With no build id to go by, only a way to the very file that is mapped will do for one that has
 * been deleted. `region` can be NULL. */
static ElfFile find_file(const char *path, const char *build_id, const Region *region)
{
    if (proc.core)
        return elf_read_header(proc.core->open_file(path));

    const char *ways[] = {region ? text_format("map_files/%llx-%llx", region->start + proc.base,
                                               region->end + proc.base)
                                 : "",
                          text_format("root%s", path), path, "exe"};
    bool is_gone = region && region->is_deleted;

    for (unsigned i = 0; i < COUNT_OF(ways); i++) {
        bool needs_inode = !build_id && i > 0 && (is_gone || i == COUNT_OF(ways) - 1);
        ElfFile file = elf_read_header(proc_open_regular(proc.folder, ways[i],
                                                         !needs_inode ? 0
                                                         : region     ? region->inode
                                                                      : ~0ULL));

        if (elf_target(&file) && (!build_id || elf_identity(&file).build_id == build_id))
            return file;
        if (file.descriptor >= 0)
            close(file.descriptor);
    }
    return elf_read_header(-1);
}

static CodeObject *add(const Loading *loading, const char *path, ElfFile file)
{
    ObjectFile *host = NEW(ObjectFile);
    Elf64_Phdr segment;
    CodeObject object = {.path = path,
                         .soname = elf_dynamic_name(&file, DT_SONAME, (const char *[]){"?*", NULL}),
                         .identity = elf_identity(&file),
                         .start = loading->start,
                         .end = loading->end,
                         .file_offset = loading->file_offset,
                         .bias = loading->bias,
                         .is_replacement =
                             text_starts_with(text_file_name(path), "leakwalk-native-"),
                         .host = host};

    object.identity.build_id = object.identity.build_id ?: loading->build_id;
    *host = (ObjectFile){loading->low, loading->high, .file = file};
    for (unsigned i = 0; elf_segment(&file, i, &segment); i++) {
        if (segment.p_type == PT_GNU_RELRO) {
            host->relro_start = ROUND_DOWN(loading->bias + segment.p_vaddr, process_page_bytes());
            host->relro_end = loading->bias + segment.p_vaddr + segment.p_memsz;
        }
    }
    return object_add(object);
}

const char *object_open_path(const CodeObject *object)
{
    int file = file_of(object)->file.descriptor;

    return file < 0 ? "" : text_format("/proc/%d/fd/%d", getpid(), file);
}

/* For an object that is no longer mapped. */
static const char *path_by_name(const char *name)
{
    char path[PATH_MAX];

    return realpath(name, path) ? text_intern(path) : *name ? name : "/program";
}

/* Code can be moved to memory of no file, as for huge pages, but its other segments are not. */
static const Region *region_with_file(const Array *regions, const Loading *loading)
{
    const Region *region = region_from(regions, loading->low);

    for (; region && region->start < loading->high; region = region_from(regions, region->end)) {
        if (region_has_file(region) && !region->is_shared)
            return region;
    }
    return NULL;
}

CodeObject *objects_add(const Loading *loading)
{
    CodeObject *known = (CodeObject *)object_around(loading->start);

    if (known && known->start == loading->start && known->end == loading->end &&
        known->bias == loading->bias && known->identity.build_id == loading->build_id)
        return known;

    Array *regions = regions_read();
    const Region *region = region_with_file(regions, loading);
    const char *path = region ? region->path : NULL;
    ElfFile file = region ? find_file(path, loading->build_id, region) : elf_read_header(-1);

    /* By now another object may be in its place. */
    if (!region || (*loading->name && !region->is_deleted &&
                    (file.descriptor < 0 ||
                     (!loading->build_id && *loading->name == '/' && proc_shares_root(proc.pid) &&
                      !is_at_path(file.descriptor, loading->name))))) {
        if (file.descriptor >= 0)
            close(file.descriptor);
        path = path_by_name(loading->name);
        file = find_file(path, loading->build_id, NULL);
    }
    array_delete(regions);
    return add(loading, path, file);
}

/* Gives whether the loader, and not the program, has mapped it: each segment is in its place. */
static bool place(const ElfFile *file, const Region *first, const Array *regions, Loading *loading)
{
    size_t page = process_page_bytes();
    Elf64_Phdr segment;

    for (unsigned i = 0; elf_segment(file, i, &segment); i++) {
        if (segment.p_type != PT_LOAD)
            continue;
        if (!loading->high)
            *loading =
                (Loading){first->start - ROUND_DOWN(segment.p_vaddr, page), .low = first->start};

        Addr start = loading->bias + segment.p_vaddr;
        const Region *region = region_at(regions, start);

        if ((segment.p_flags & PF_W) && segment.p_filesz &&
            (!region || region->inode != first->inode ||
             region->offset + (start - region->start) != segment.p_offset))
            return false;
        loading->high = MAX(loading->high, start + segment.p_memsz);
        if ((segment.p_flags & PF_X) && !loading->end) {
            loading->start = ROUND_DOWN(start, page);
            loading->end = ROUND_UP(start + segment.p_memsz, page);
            loading->file_offset = ROUND_DOWN(segment.p_offset, page);
        }
    }
    return loading->start < loading->end && loading->bias <= loading->start;
}

void objects_add_mapped(const Array *regions)
{
    for (unsigned id = 0; id < all_objects.count && array_size(regions); id++) {
        CodeObject *object = object_by_id(id);
        const Region *region = region_at(regions, file_of(object)->low);

        object->unloaded |= !region || (region_has_file(region) && region->path != object->path &&
                                        !region->is_deleted);
    }
    for (size_t i = 0; i + 1 < array_size(regions); i++) {
        const Region *region = array_at(regions, i);
        char magic[SELFMAG];
        Loading loading = {0};

        if (region->offset || region->is_shared || !region->is_readable ||
            !region_has_file(region) || text_starts_with(region->path, "/dev/") ||
            region[1].inode != region->inode || object_around(region->start) ||
            !proc_read(region->start, magic, sizeof magic) || memcmp(magic, ELFMAG, SELFMAG) != 0)
            continue;

        ElfFile file = find_file(region->path, NULL, region);

        if (place(&file, region, regions, &loading))
            add(&loading, region->path, file);
        else if (file.descriptor >= 0)
            close(file.descriptor);
    }
}

/* The loader protects a library's RELRO before any code of that runs. Only the loader and the C
 * library put more than relocations in their own. */
void objects_mark_relocations(Array *regions)
{
    static const char *const early[] = {"ld*", "libc.*", NULL};

    for (unsigned id = 0; id < all_objects.count; id++) {
        const CodeObject *object = object_by_id(id);
        Region *region = (Region *)region_at(regions, file_of(object)->relro_start);

        if (region && !object->unloaded && region->path == object->path && !region->is_writable &&
            region->start == file_of(object)->relro_start &&
            region->end <= file_of(object)->relro_end && object->soname &&
            !text_matches_any(object->soname, early))
            region->is_relocations_only = true;
    }
}

const CodeObject *object_around(Addr address)
{
    for (unsigned id = all_objects.count; id-- > 0;) {
        const CodeObject *object = object_by_id(id);

        if (!object->unloaded && file_of(object)->low <= address && address < file_of(object)->high)
            return object;
    }
    return NULL;
}

const Array *object_symbols(const CodeObject *object)
{
    ObjectFile *host = file_of(object);

    return host->symbols = host->symbols ?: elf_symbols(&host->file);
}

const ElfSymbol *object_symbol_at(const CodeObject *object, Addr address)
{
    return object ? elf_symbol_at(object_symbols(object), address - object->bias) : NULL;
}

static CallConstants read_constants(const Call *call)
{
    const CodeObject *object = call->object;
    Addr start = call->address + 1 - CALL_CODE_BYTES;
    uint8_t code[CALL_CODE_BYTES];

    if (!object || start < object->start ||
        !file_read_whole(file_of(object)->file.descriptor,
                         start - object->start + object->file_offset, code, sizeof code))
        return (CallConstants){0};
    return call_constants_in(code, file_of(object)->file.header.e_machine);
}

CallConstants objects_call_constants(const Call *call)
{
    typedef struct {
        HashNode node; /* Keyed by the call's id. */
        CallConstants constants;
        bool is_read;
    } Known;
    static HashTable all;
    Known *known = HASH_NODE(Known, all, call->id);

    if (!known->is_read)
        known->constants = read_constants(call);
    known->is_read = true;
    return known->constants;
}

Addr objects_find_symbol(const char *name)
{
    for (unsigned id = 0; id < all_objects.count; id++) {
        const CodeObject *object = object_by_id(id);
        const Array *symbols = object->unloaded ? NULL : object_symbols(object);

        for (size_t i = 0; i < array_size(symbols); i++) {
            const ElfSymbol *symbol = array_at(symbols, i);

            if (strcmp(symbol->name, name) == 0)
                return symbol->start + object->bias;
        }
    }
    return 0;
}

void process_describe_call(Call *call)
{
    call->address = (call->key.return_address & ~THUMB_BIT) - 1;
    call->object = object_around(call->address);
}
