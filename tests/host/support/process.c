#include "support/process.h"

#include <sys/mman.h>

/* The allocator wants low addresses, and AddressSanitizer leaves only the lowest 2 GiB free. */
enum { SPACE_START = 0x50000000, SPACE_BYTES = 1 << 29, UNIT = 4096, UNITS = SPACE_BYTES / UNIT };

typedef struct {
    RootArea area; /* First, so that its address is the whole's. */
    RootKind kind;
} PretendRoot;

PretendProcess process = {.page_bytes = UNIT, .most_heap_bytes = SPACE_BYTES};
static uint8_t uses[UNITS];
static Array *roots;

static void map_afresh(Addr start, size_t bytes, int protection, int placement)
{
    EXPECT_EQUAL(mmap((void *)start, bytes, protection,
                      MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | placement, -1, 0),
                 start);
}

__attribute__((constructor)) static void reserve_space(void)
{
    map_afresh(SPACE_START, SPACE_BYTES, PROT_NONE, MAP_FIXED_NOREPLACE);
}

static PageUse use_at(Addr address)
{
    return address - SPACE_START < SPACE_BYTES ? uses[(address - SPACE_START) / UNIT]
                                               : PAGE_UNMAPPED;
}

void process_set_use(Addr start, size_t bytes, PageUse use)
{
    bool is_open = use != PAGE_UNMAPPED && use != PAGE_UNREADABLE;

    map_afresh(start, bytes, is_open ? PROT_READ | PROT_WRITE : PROT_NONE, MAP_FIXED);
    memset(uses + (start - SPACE_START) / UNIT, use, bytes / UNIT);
}

Addr process_map(size_t bytes, PageUse use)
{
    Addr start = SPACE_START;

    bytes = ROUND_UP(bytes, process.page_bytes);
    for (Addr at = start; at - start < bytes; at += process.page_bytes) {
        if (at == SPACE_START + SPACE_BYTES)
            return 0;
        if (use_at(at) != PAGE_UNMAPPED)
            start = at + process.page_bytes;
    }
    process_set_use(start, bytes, use);
    return start;
}

size_t process_page_bytes(void)
{
    return process.page_bytes;
}

Addr process_map_heap(size_t bytes)
{
    Addr start =
        bytes <= process.most_heap_bytes - process.heap_bytes ? process_map(bytes, PAGE_HEAP) : 0;

    process.heap_bytes += start ? bytes : 0;
    return start;
}

static bool replace_heap(Addr start, size_t bytes, PageUse use)
{
    if (process.keeps_pages || start % process.page_bytes)
        return false;
    EXPECT(bytes && bytes % process.page_bytes == 0);
    for (size_t offset = 0; offset < bytes; offset += process.page_bytes)
        EXPECT_EQUAL(use_at(start + offset), PAGE_HEAP);
    process_set_use(start, bytes, use);
    process.heap_bytes -= use == PAGE_HEAP ? 0 : bytes;
    return true;
}

bool process_unmap_heap(Addr start, size_t bytes)
{
    return replace_heap(start, bytes, PAGE_UNMAPPED);
}

bool process_discard_pages(Addr start, size_t bytes)
{
    return replace_heap(start, bytes, PAGE_HEAP);
}

/* A page at a time, which the contract allows and which is hardest on the caller. */
Addr process_readable_run(Addr start, bool *readable)
{
    *readable = use_at(start) != PAGE_UNMAPPED && use_at(start) != PAGE_UNREADABLE;
    if (start - SPACE_START >= SPACE_BYTES)
        return start < SPACE_START ? SPACE_START : 0;
    return ROUND_DOWN(start, UNIT) + UNIT;
}

void process_each_written_run(Arena *arena, Addr start, Addr end, RunVisitor visit, void *data)
{
    (void)arena;
    visit(start, end, data);
}

/* Of an address that is mapped. */
static AddressRange mapping_around(Addr address)
{
    AddressRange range = {ROUND_DOWN(address, UNIT), address | (UNIT - 1)};

    while (use_at(range.first - 1) == use_at(address))
        range.first -= UNIT;
    while (use_at(range.last + 1) == use_at(address))
        range.last += UNIT;
    return range;
}

Addr process_plain_memory_end(Addr address)
{
    bool is_plain = use_at(address) == PAGE_HEAP || use_at(address) == PAGE_DATA;

    return is_plain ? mapping_around(address).last + 1 : 0;
}

bool process_is_in_object(Addr address, AddressRange *same)
{
    *same = (AddressRange){ROUND_DOWN(address, UNIT), address | (UNIT - 1)};
    return use_at(address) == PAGE_OBJECT;
}

bool process_memory_around(Addr start, size_t size, AddressRange *around)
{
    if (use_at(start) != PAGE_DATA)
        return false;
    *around = mapping_around(start);
    return start + size <= around->last + 1;
}

void process_forget_stacks(Addr start, size_t size)
{
    process.stacks_ended = (AddressRange){start, start + size - 1};
}

void process_add_root(Addr start, Addr end, RootKind kind)
{
    roots = roots ?: NEW_ARRAY(PretendRoot);
    array_add(roots,
              &(PretendRoot){kind == ROOT_REGISTERS ? (RootArea){0, end - start, (void *)start}
                                                    : (RootArea){start, end, NULL},
                             kind});
}

void process_each_root_area(Arena *arena, AreaVisitor visit, void *data)
{
    (void)arena;
    for (size_t i = 0; i < array_size(roots); i++)
        visit(&ARRAY_AT(PretendRoot, roots, i)->area, data);
}

bool process_describe_word(RootArea *area, Addr word, Addr value, Root *root, const char **variable)
{
    EXPECT(word >= area->start && word < area->end && value);
    *root = (Root){((PretendRoot *)area)->kind, .address = area->start};
    *variable = NULL;
    return true;
}
