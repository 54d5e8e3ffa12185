#include "native/inspect/core_memory.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "core/base/text.h"
#include "core/options/options.h"
#include "core/saving/file_reading.h"
#include "native/observer/process/regions.h"
#include "record/process/process.h"

enum { PAGE_NOT_READ, PAGE_IS_ZEROS, PAGE_HAS_DATA };

typedef struct {
    Addr start, end;
    Addr stored_end; /* The core has its bytes up to here. */
    ULong offset;
    unsigned flags;
    uint8_t *pages; /* NULL until one is asked about. */
} Segment;

typedef struct {
    HashNode node;    /* Keyed by the interned path that the process had. */
    const char *path; /* Without the kernel's mark of a deleted file. */
    unsigned number;
    Addr first_page; /* Where its start is mapped, or 0. */
    bool is_given, is_object, was_opened;
    int descriptor;
} MappedFile;

typedef struct {
    Addr start, end;
    ULong offset;
    MappedFile *file;
} FileMapping;

static struct {
    int descriptor;
    Array *segments, *mappings;
    HashTable files;
    bool is_sorted;
} core;

/* Each byte of the file is in one segment at most, so the work is bounded by its size. */
ULong core_memory_open(const ElfFile *file, ULong *missing_bytes)
{
    ULong size = lseek(file->descriptor, 0, SEEK_END);
    ULong highest = file->header.e_ident[EI_CLASS] == ELFCLASS64 ? UINT64_MAX : UINT32_MAX;
    ULong stored = 0;
    Elf64_Phdr load;

    core.descriptor = file->descriptor;
    core.segments = NEW_ARRAY(Segment);
    core.mappings = NEW_ARRAY(FileMapping);
    for (unsigned i = 0; elf_segment(file, i, &load); i++) {
        const Segment *before = array_last(core.segments);
        ULong kept = MIN(load.p_filesz, size - MIN(load.p_offset, size));

        if (load.p_type != PT_LOAD || !load.p_memsz || load.p_vaddr > highest ||
            load.p_memsz > highest - load.p_vaddr)
            continue;
        if (load.p_filesz > load.p_memsz || (before && load.p_vaddr < before->end) ||
            (load.p_vaddr | load.p_memsz) % 4096 || (stored += kept) > size)
            platform_abandon_walk("its table of segments is damaged");
        *missing_bytes += load.p_filesz - kept;
        array_add(core.segments, &(Segment){load.p_vaddr, load.p_vaddr + load.p_memsz,
                                            load.p_vaddr + ROUND_DOWN(kept, 4096), load.p_offset,
                                            .flags = load.p_flags});
    }
    return stored;
}

static Segment *segment_at(Addr address)
{
    size_t below = ARRAY_COUNT_UP_TO(Segment, core.segments, start, address);
    Segment *segment = below ? array_at(core.segments, below - 1) : NULL;

    return segment && address < segment->end ? segment : NULL;
}

static const FileMapping *mapping_at(Addr address)
{
    if (!core.is_sorted)
        ARRAY_SORT_BY(FileMapping, core.mappings, start);
    core.is_sorted = true;

    size_t below = ARRAY_COUNT_UP_TO(FileMapping, core.mappings, start, address);
    const FileMapping *mapping = below ? array_at(core.mappings, below - 1) : NULL;

    return mapping && address < mapping->end ? mapping : NULL;
}

static size_t read_stored(Addr start, void *to, size_t size)
{
    const Segment *segment = segment_at(start);

    if (!segment || start >= segment->stored_end)
        return 0;
    size = MIN(size, segment->stored_end - start);
    return file_read_whole(core.descriptor, segment->offset + (start - segment->start), to, size)
               ? size
               : 0;
}

static MappedFile *file_named(const char *name)
{
    MappedFile *file = HASH_NODE(MappedFile, core.files, (uintptr_t)text_intern(name));

    if (!file->path) {
        file->path = text_intern_part(
            name, strlen(name) - (text_matches(name, "* (deleted)") ? strlen(" (deleted)") : 0));
        file->number = core.files.count;
    }
    return file;
}

void core_memory_add_file(Addr start, Addr end, ULong offset, const char *path)
{
    MappedFile *file = file_named(path);

    file->first_page = file->first_page ?: offset ? 0 : start;
    if (start < end && (start | end) % 4096 == 0)
        array_add(core.mappings, &(FileMapping){start, end, offset, file});
    core.is_sorted = false;
}

void core_memory_replace_file(Addr address, const char *path)
{
    const FileMapping *mapping = mapping_at(address);
    MappedFile *file = mapping ? mapping->file : file_named(path);

    file->path = path;
    file->is_given = file->is_object = true;
}

/* A core has the first page of each object, and with it the note that tells its build. */
static bool is_same_build(const ElfFile *file, Addr first_page)
{
    uint8_t ours[4096];
    uint8_t its[sizeof ours];
    Elf64_Phdr note;

    if (read_stored(first_page, its, sizeof its) != sizeof its)
        return true;
    for (unsigned i = 0; elf_segment(file, i, &note); i++) {
        if (note.p_type == PT_NOTE && note.p_offset < sizeof ours &&
            note.p_filesz <= sizeof ours - note.p_offset &&
            (!file_read_whole(file->descriptor, note.p_offset, ours, note.p_filesz) ||
             memcmp(ours, its + note.p_offset, note.p_filesz) != 0))
            return false;
    }
    return true;
}

static int open_if_same(const MappedFile *file, const char *root)
{
    ElfFile found =
        elf_read_header(proc_open_regular(AT_FDCWD, text_format("%s%s", root, file->path), 0));

    if (elf_target(&found) && is_same_build(&found, file->first_page))
        return found.descriptor;
    if (found.descriptor >= 0)
        close(found.descriptor);
    return -1;
}

/* Negative unless it is an object, and the one that was mapped. */
static int descriptor_of(MappedFile *file)
{
    if (!file->was_opened) {
        file->descriptor =
            options.sysroot && !file->is_given ? open_if_same(file, options.sysroot) : -1;
        file->descriptor = file->descriptor >= 0 ? file->descriptor : open_if_same(file, "");
        file->was_opened = true;
    }
    return file->descriptor;
}

Addr core_memory_add_object(const char *path, Addr bias)
{
    ElfFile file = elf_read_header(descriptor_of(file_named(path)));
    Addr dynamic = 0;
    Elf64_Phdr load;

    file_named(path)->is_object = true;
    for (unsigned i = 0; elf_segment(&file, i, &load); i++) {
        Addr start = bias + load.p_vaddr;

        if (load.p_type == PT_DYNAMIC)
            dynamic = start;
        else if (load.p_type == PT_LOAD && load.p_filesz)
            core_memory_add_file(ROUND_DOWN(start, 4096), ROUND_UP(start + load.p_filesz, 4096),
                                 load.p_offset - start % 4096, path);
    }
    return dynamic;
}

/* What was writable is in the core, unless that is cut short. So only constants come from files. */
static size_t read_some(Addr start, void *to, size_t size)
{
    size_t done = 0;

    for (size_t part;
         done < size && (part = read_stored(start + done, (char *)to + done, size - done));)
        done += part;

    const Segment *segment = done ? NULL : segment_at(start);
    const FileMapping *mapping = done ? NULL : mapping_at(start);

    if (!mapping || (segment && (segment->flags & PF_W)))
        return done;

    ssize_t count = pread(descriptor_of(mapping->file), to, MIN(size, mapping->end - start),
                          (off_t)(mapping->offset + (start - mapping->start)));

    return MAX(count, 0);
}

/* gcore writes zeros for the pages that were never touched. */
static bool has_data(Addr address)
{
    static uint8_t bytes[1 << 16];
    size_t page_bytes = process_page_bytes();
    Segment *segment = segment_at(address);

    if (!segment || address >= segment->stored_end)
        return false;

    size_t page = (address - segment->start) / page_bytes;

    segment->pages =
        segment->pages
            ?: NEW_ZEROED(uint8_t, (segment->stored_end - segment->start) / page_bytes + 1);
    if (segment->pages[page] == PAGE_NOT_READ) {
        size_t count = read_stored(segment->start + page * page_bytes, bytes, sizeof bytes);

        for (size_t at = 0; at < count; at += page_bytes)
            segment->pages[page + at / page_bytes] =
                bytes[at] ||
                        memcmp(bytes + at, bytes + at + 1, MIN(page_bytes, count - at) - 1) != 0
                    ? PAGE_HAS_DATA
                    : PAGE_IS_ZEROS;
    }
    return segment->pages[page] == PAGE_HAS_DATA;
}

static int open_file(const char *path)
{
    for (unsigned i = 0; i < core.files.count; i++) {
        MappedFile *file = HASH_AT(MappedFile, core.files, i);

        if (file->path == path && descriptor_of(file) >= 0)
            return fcntl(file->descriptor, F_DUPFD_CLOEXEC, 0);
    }
    return -1;
}

/* gcore leaves out the segments whose bytes it does not keep. */
static void add_region(Array *regions, Addr start, Addr end)
{
    static const char *const shared[] = {"/dev/zero", "/dev/shm/*", "/SYSV*", "/memfd:*", NULL};
    const Segment *segment = segment_at(start);
    const FileMapping *mapping = mapping_at(start);
    unsigned flags = segment ? segment->flags : PF_R;
    Region region = {start,
                     end,
                     .path = text_intern(""),
                     .is_readable = flags & PF_R,
                     .is_writable = flags & PF_W,
                     .is_executable = flags & PF_X,
                     .absent_bytes = end - MIN(MAX(segment ? segment->stored_end : 0, start), end)};

    if (mapping) {
        region.offset = mapping->offset + (start - mapping->start);
        region.inode = mapping->file->number;
        region.path = mapping->file->path;
        region.is_shared = text_matches_any(region.path, shared);
    }
    if (start < end && ((segment && flags) || mapping))
        array_add(regions, &region);
}

void core_memory_take_effect(void)
{
    static CoreCalls calls = {read_some, has_data, open_file, NULL};
    Array *edges = NEW_ARRAY(Addr);
    Array *regions = NEW_ARRAY(Region);

    for (size_t i = 0; i < array_size(core.segments); i++) {
        array_add(edges, &ARRAY_AT(Segment, core.segments, i)->start);
        array_add(edges, &ARRAY_AT(Segment, core.segments, i)->end);
    }
    for (size_t i = 0; i < array_size(core.mappings); i++) {
        array_add(edges, &ARRAY_AT(FileMapping, core.mappings, i)->start);
        array_add(edges, &ARRAY_AT(FileMapping, core.mappings, i)->end);
    }
    array_sort_by(edges, 0);
    for (size_t i = 1; i < array_size(edges); i++)
        add_region(regions, *ARRAY_AT(Addr, edges, i - 1), *ARRAY_AT(Addr, edges, i));
    array_delete(edges);
    array_delete((Array *)calls.regions);
    calls.regions = regions;
    proc.core = &calls;
}

Array *core_memory_unusable_files(void)
{
    Array *paths = NEW_ARRAY(const char *);

    for (unsigned i = 0; i < core.files.count; i++) {
        MappedFile *file = HASH_AT(MappedFile, core.files, i);
        char magic[SELFMAG];
        bool is_object = file->is_object ||
                         (read_stored(file->first_page, magic, sizeof magic) == sizeof magic &&
                          memcmp(magic, ELFMAG, SELFMAG) == 0);

        if (is_object && descriptor_of(file) < 0)
            array_add(paths, &file->path);
    }
    return paths;
}
