#include "native/library/unwind/loaded_objects.h"

#include <string.h>

#include "native/library/unwind/readable.h"

/* For a function whose variables should be on the stack only while it runs. */
#define OWN_FRAME __attribute__((noinline))

/* glibc's struct dl_find_object, which its headers lack before 2.35. */
typedef struct {
    ULong flags;
    Addr start, end;
    const struct link_map *map;
    ULong rest[8];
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

/* False unless the ELF header of that very object is at `start`. */
static bool read_header(const struct link_map *map, Addr start, LoadedObject *object)
{
    const ElfW(Ehdr) *header = (const ElfW(Ehdr) *)start;

    if (!start || start % READABLE_PAGE || !readable_ask_kernel(start) ||
        memcmp(header->e_ident, ELFMAG, SELFMAG) != 0)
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

static Addr word_of(const struct link_map *map, unsigned word)
{
    return __atomic_load_n((const Addr *)map + word, __ATOMIC_ACQUIRE);
}

/* Which word of a link_map is l_map_start, or 0. The next is l_map_end. They are in the private
 * part, whose layout varies, so this looks for the program's header in the program's entry.
 *
 * The auxiliary vector would not do: before glibc 2.36, a loader that is run as a command on ARM
 * or arm64 moves it, and getauxval looks in the old place. */
static unsigned start_word(LoadedObject *scratch)
{
    /* No link_map is shorter. */
    enum { PUBLIC_WORDS = sizeof(struct link_map) / sizeof(Addr), MOST_WORDS = 136 };
    static unsigned known;
    unsigned found = __atomic_load_n(&known, __ATOMIC_RELAXED);

    for (unsigned word = PUBLIC_WORDS; !found && word < MOST_WORDS; word++) {
        if (read_header(_r_debug.r_map, word_of(_r_debug.r_map, word), scratch))
            __atomic_store_n(&known, found = word, __ATOMIC_RELAXED);
    }
    return found;
}

/* Another thread's dlclose may free an entry while we are at it. So no link is followed unchecked,
 * and the search starts again if the entry has left the list by the time that it has been read.
 * Only an object that spans the address is touched, since one is unmapped while still listed. */
static OWN_FRAME bool search_loaders_list(Addr address, LoadedObject *object)
{
    enum { MOST_STEPS = 1 << 16 };
    unsigned word = start_word(object);
    struct link_map *const *link = &_r_debug.r_map;

    for (unsigned step = 0; word && step < MOST_STEPS; step++) {
        const struct link_map *map = __atomic_load_n(link, __ATOMIC_ACQUIRE);

        if (!can_read((Addr)map, (word + 2) * sizeof(Addr))) {
            link = &_r_debug.r_map;
            continue;
        }

        Addr start = word_of(map, word), end = word_of(map, word + 1);
        bool is_last = !__atomic_load_n(&map->l_next, __ATOMIC_ACQUIRE);

        if (__atomic_load_n(link, __ATOMIC_ACQUIRE) != map)
            link = &_r_debug.r_map;
        else if (address >= start && address < end && read_header(map, start, object) &&
                 loaded_segment_at(object, address))
            return true;
        else if (is_last)
            return false;
        else
            link = &map->l_next;
    }
    return false;
}

static OWN_FRAME const struct link_map *ask_glibc(Addr address, Addr *start)
{
    Mapping mapping;

    if (glibc_find_object(address, &mapping) != 0)
        return NULL;
    *start = mapping.start;
    return mapping.map;
}

bool loaded_object_at(Addr address, LoadedObject *object)
{
    if (glibc_find_object) {
        Addr start;
        const struct link_map *map = ask_glibc(address, &start);

        if (!map)
            return false;
        if (read_header(map, start, object) && loaded_segment_at(object, address))
            return true;
        /* The kernel can leave gaps in the program and the loader. glibc then gives the start of
         * just one segment, or takes a library that lies in a gap for the loader. */
    }
    return search_loaders_list(address, object);
}

Addr loaded_program_entry(void)
{
    LoadedObject program;
    unsigned word = start_word(&program);
    const struct link_map *map = _r_debug.r_map;

    return word ? map->l_addr + ((const ElfW(Ehdr) *)word_of(map, word))->e_entry : 0;
}
