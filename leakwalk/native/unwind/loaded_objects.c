#include "native/unwind/loaded_objects.h"

#include <string.h>
#include <sys/auxv.h>

#include "native/unwind/readable.h"

/* glibc's struct dl_find_object, which its headers lack before 2.35. */
typedef struct {
    ULong flags;
    Addr start, end;
    const struct link_map *map;
    ULong rest[10];
} Mapping;

/* NULL before glibc 2.35. */
int glibc_find_object(Addr address, Mapping *mapping) __asm__("_dl_find_object")
    __attribute__((weak));

const ElfW(Phdr) * loaded_segment_at(const LoadedObject *object, Addr address)
{
    for (unsigned i = 0; i < object->segment_count; i++) {
        const ElfW(Phdr) *segment = &object->segments[i];

        if (segment->p_type == PT_LOAD &&
            address - object->bias - segment->p_vaddr < segment->p_memsz)
            return segment;
    }
    return NULL;
}

const ElfW(Phdr) * loaded_segment_of_type(const LoadedObject *object, unsigned type)
{
    for (unsigned i = 0; i < object->segment_count; i++) {
        if (object->segments[i].p_type == type)
            return &object->segments[i];
    }
    return NULL;
}

/* Up to a page. */
static bool can_read(Addr start, size_t bytes)
{
    Addr last = start + bytes - 1;

    return IS_WORD_ALIGNED(start) && readable_ask_kernel(start) &&
           (last / READABLE_PAGE == start / READABLE_PAGE || readable_ask_kernel(last));
}

/* A loader that is run as a command rewrites these values to be the program's. */
static LoadedObject the_program(void)
{
    return (LoadedObject){_r_debug.r_map->l_addr, (const ElfW(Phdr) *)getauxval(AT_PHDR),
                          getauxval(AT_PHNUM), ""};
}

/* Which word of a link_map is l_map_end, or 0. It follows l_map_start, in the private part, whose
 * layout varies by version and target. The program's own entry shows it, since we know its end. */
static unsigned word_of_map_end(const LoadedObject *program)
{
    enum { PUBLIC_WORDS = sizeof(struct link_map) / sizeof(Addr), MOST_WORDS = 256 };
    const Addr *words = (const Addr *)_r_debug.r_map;
    Addr end = 0;

    for (unsigned i = 0; i < program->segment_count; i++) {
        const ElfW(Phdr) *segment = &program->segments[i];

        if (segment->p_type == PT_LOAD)
            end = MAX(end, program->bias + segment->p_vaddr + segment->p_memsz);
    }
    for (unsigned word = PUBLIC_WORDS; word < MOST_WORDS; word++) {
        if (words[word] == end)
            return word;
    }
    return 0;
}

/* Another thread's dlclose may free an entry while we are at it. So no link is followed unchecked,
 * and the search starts again if the entry has left the list by the time that it has been read. The
 * objects themselves are not touched, since they are unmapped while still listed. */
static bool search_loaders_list(const LoadedObject *program, Addr address, Mapping *mapping)
{
    enum { MOST_STEPS = 1 << 16 };
    unsigned end_word = word_of_map_end(program);
    const struct link_map *before = _r_debug.r_map;

    for (unsigned step = 0; end_word && step < MOST_STEPS; step++) {
        const struct link_map *map = __atomic_load_n(&before->l_next, __ATOMIC_ACQUIRE);
        const Addr *words = (const Addr *)map;

        if (!can_read((Addr)map, (end_word + 1) * sizeof(Addr))) {
            before = _r_debug.r_map;
            continue;
        }
        mapping->start = __atomic_load_n(&words[end_word - 1], __ATOMIC_ACQUIRE);
        mapping->end = __atomic_load_n(&words[end_word], __ATOMIC_ACQUIRE);
        mapping->map = map;

        bool is_last = !__atomic_load_n(&map->l_next, __ATOMIC_ACQUIRE);

        if (__atomic_load_n(&before->l_next, __ATOMIC_ACQUIRE) != map)
            before = _r_debug.r_map;
        else if (address >= mapping->start && address < mapping->end)
            return true;
        else if (is_last)
            return false;
        else
            before = map;
    }
    return false;
}

/* False unless the ELF header of that very object is at `start`. */
static bool read_header(const struct link_map *map, Addr start, LoadedObject *object)
{
    const ElfW(Ehdr) *header = (const ElfW(Ehdr) *)start;

    if (!can_read(start, sizeof *header) || memcmp(header->e_ident, ELFMAG, SELFMAG) != 0)
        return false;

    size_t bytes = header->e_phnum * sizeof(ElfW(Phdr));

    if (header->e_phoff + bytes > READABLE_PAGE &&
        (bytes > READABLE_PAGE || !can_read(start + header->e_phoff, bytes)))
        return false;
    *object = (LoadedObject){map->l_addr, (const ElfW(Phdr) *)(start + header->e_phoff),
                             header->e_phnum, map->l_name};

    const ElfW(Phdr) *dynamic = loaded_segment_of_type(object, PT_DYNAMIC);

    return dynamic && object->bias + dynamic->p_vaddr == (Addr)map->l_ld;
}

bool loaded_object_at(Addr address, LoadedObject *object)
{
    Mapping mapping;

    *object = the_program();
    if (loaded_segment_at(object, address))
        return true;
    if (glibc_find_object ? glibc_find_object(address, &mapping) != 0
                          : !search_loaders_list(object, address, &mapping))
        return false;
    /* If the loader has gaps between its own segments, glibc gives the start of just one. */
    return (read_header(mapping.map, mapping.start, object) ||
            read_header(mapping.map, mapping.map->l_addr, object)) &&
           loaded_segment_at(object, address);
}
