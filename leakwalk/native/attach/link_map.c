#include "native/attach/link_map.h"

#include <unistd.h>

#include "native/observer/process/proc.h"

enum { MOST_OBJECTS = 4096, MOST_READS_FOR_SYMBOL = 4096 };

static Dynamic loader;
static Addr loader_state;
static unsigned reads_left;

static bool peek(void *to, Addr from, size_t size)
{
    reads_left -= reads_left > 0;
    return reads_left && proc_read(from, to, size);
}

static Addr auxiliary_value(Addr type)
{
    Addr pairs[128][2];
    int file = proc_file("auxv");
    ssize_t size = read(file, pairs, sizeof pairs);

    close(file);
    for (ssize_t i = 0; i < size / (ssize_t)sizeof *pairs; i++) {
        if (pairs[i][0] == type)
            return pairs[i][1];
    }
    return 0;
}

/* Of the object whose ELF header is mapped at `start`. False past the last. */
static bool read_segment(Addr start, unsigned index, ElfW(Phdr) * segment)
{
    ElfW(Ehdr) header;

    return proc_read(start, &header, sizeof header) &&
           memcmp(header.e_ident, ELFMAG, SELFMAG) == 0 && index < header.e_phnum &&
           proc_read(start + header.e_phoff + index * sizeof *segment, segment, sizeof *segment);
}

/* A loader that was run by name is the kernel's program. */
bool link_map_open(void)
{
    Addr start = auxiliary_value(AT_BASE) ?: ROUND_DOWN(auxiliary_value(AT_PHDR), 4096);
    ElfW(Phdr) segment;

    loader = (Dynamic){peek, start, 0};
    for (unsigned i = 0; read_segment(start, i, &segment); i++) {
        if (segment.p_type == PT_DYNAMIC)
            loader.section = start + segment.p_vaddr;
    }
    loader_state = link_map_symbol(&loader, "_r_debug");
    return loader_state != 0;
}

static struct link_map entry_at(Addr address)
{
    struct link_map entry;

    return proc_read(address, &entry, sizeof entry) ? entry : (struct link_map){0};
}

bool link_map_is_ready(void)
{
    struct r_debug state;

    return proc_read(loader_state, &state, sizeof state) && state.r_state == RT_CONSISTENT &&
           entry_at((Addr)state.r_map).l_next;
}

Dynamic link_map_loader(void)
{
    return loader;
}

Dynamic link_map_object(Addr handle)
{
    struct link_map entry = entry_at(handle);

    return (Dynamic){peek, entry.l_addr, (Addr)entry.l_ld};
}

Array *link_map_objects(void)
{
    Array *objects = NEW_ARRAY(Dynamic);
    struct r_debug state;

    for (Addr at = proc_read(loader_state, &state, sizeof state) ? (Addr)state.r_map : 0;
         at && array_size(objects) < MOST_OBJECTS; at = (Addr)entry_at(at).l_next) {
        Dynamic object = link_map_object(at);

        array_add(objects, &object);
    }
    return objects;
}

Addr link_map_symbol(const Dynamic *object, const char *name)
{
    reads_left = MOST_READS_FOR_SYMBOL;
    return dynamic_find(object, name);
}

const Dynamic *link_map_definer(const Array *objects, const char *name)
{
    for (size_t i = 0; i < array_size(objects); i++) {
        if (link_map_symbol(array_at(objects, i), name))
            return array_at(objects, i);
    }
    return NULL;
}

Addr link_map_find(const Array *objects, const char *name)
{
    const Dynamic *object = link_map_definer(objects, name);

    return object ? link_map_symbol(object, name) : 0;
}

Addr link_map_spare_code(const Dynamic *object, size_t bytes)
{
    ElfW(Phdr) segment;

    for (unsigned i = 0; read_segment(object->bias, i, &segment); i++) {
        Addr start = ROUND_UP(object->bias + segment.p_vaddr + segment.p_memsz, 16);

        if (segment.p_type == PT_LOAD && segment.p_flags == (PF_R | PF_X) &&
            start + bytes <= ROUND_UP(start, (Addr)getpagesize()))
            return start;
    }
    return 0;
}
