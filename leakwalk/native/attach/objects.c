#include "native/attach/objects.h"

#include "native/attach/process.h"

static bool read_loader_state(struct r_debug *state)
{
    Addr headers = process_auxiliary(AT_PHDR), count = process_auxiliary(AT_PHNUM);
    Dynamic program = {.peek = process_read};
    ElfW(Phdr) segment;

    for (Addr i = 0;
         i < count && process_read(&segment, headers + i * sizeof segment, sizeof segment); i++) {
        if (segment.p_type == PT_PHDR)
            program.bias = headers - segment.p_vaddr;
        if (segment.p_type == PT_DYNAMIC)
            program.section = program.bias + segment.p_vaddr;
    }
    return process_read(state, dynamic_number(&program, DT_DEBUG), sizeof *state);
}

bool objects_are_ready(void)
{
    struct r_debug state;
    struct link_map program;

    return read_loader_state(&state) && state.r_state == RT_CONSISTENT &&
           process_read(&program, (Addr)state.r_map, sizeof program) && program.l_next;
}

bool objects_next(Addr *cursor, Dynamic *object)
{
    struct r_debug state;
    struct link_map map;

    if (*cursor ? !process_read(&map, *cursor, sizeof map) : !read_loader_state(&state))
        return false;
    *cursor = (Addr)(*cursor ? map.l_next : state.r_map);
    if (!*cursor || !process_read(&map, *cursor, sizeof map))
        return false;
    *object = (Dynamic){process_read, map.l_addr, (Addr)map.l_ld};
    return true;
}

Addr objects_find(const char *name)
{
    Addr cursor = 0, address = 0;
    Dynamic object;

    while (!address && objects_next(&cursor, &object))
        address = dynamic_find(&object, name);
    return address;
}
