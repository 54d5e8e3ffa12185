#include "native/roots/memory.h"

#include "native/code/loaded.h"
#include "native/counting/cells.h"
#include "record/blocks/all_blocks.h"
#include "record/process/process.h"
#include "record/scan/own_process.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

enum { WINDOW_PAGES = 512 };

/* Of an entry of pagemap: the page is in RAM, or in swap. */
#define EXISTS (3ULL << 62)

Array *surveyed_regions;

static Array *large_blocks; /* Of Block, in order of address. */
static int pagemap = -1;

static struct {
    Addr start, end;
    uint8_t exists[WINDOW_PAGES];
} window;

size_t process_page_bytes(void)
{
    return getpagesize();
}

static bool read_entries(Addr start, ULong *entries, size_t count)
{
    off64_t offset = (off64_t)(start / process_page_bytes()) * (off64_t)sizeof *entries;

    return pread64(pagemap, entries, count * sizeof *entries, offset) ==
           (ssize_t)(count * sizeof *entries);
}

/* Under qemu-user it is the emulator's, whose addresses may be others. So it is tried on a page. */
static void open_pagemap(void)
{
    volatile char *page = platform_map(1);
    ULong before = EXISTS;
    ULong after = 0;

    if (page && (pagemap = open("/proc/self/pagemap", O_RDONLY | O_CLOEXEC)) >= 0) {
        read_entries((Addr)page, &before, 1);
        *page = 1;
        read_entries((Addr)page, &after, 1);
    }
    if ((before & EXISTS) || !(after & EXISTS))
        pagemap = -1;
}

static void keep_if_large(const Block *block, BlockTraits traits, void *data)
{
    (void)traits, (void)data;
    if (block->size + block->padding >= CELL_LARGE_BYTES)
        array_add(large_blocks, block);
}

bool memory_survey(void)
{
    if (!(surveyed_regions = regions_read()))
        return false;
    objects_refresh();
    open_pagemap();
    return true;
}

void memory_index_blocks(Arena *arena)
{
    large_blocks = NEW_ARRAY_IN(arena, Block);
    each_inner_block(arena, keep_if_large, NULL);
}

typedef struct {
    InnerBlockVisitor visit;
    void *data;
    Addr end; /* Of the latest. */
} Passing;

/* Blocks overlap only if a free was missed, and the graph cannot have both. */
static void pass_on(const Block *block, void *data)
{
    Passing *passing = data;

    if (block->start >= passing->end) {
        passing->end = block->start + MAX(block->size, 1);
        passing->visit(block, (BlockTraits){0}, passing->data);
    }
}

void each_inner_block(Arena *arena, InnerBlockVisitor visit, void *data)
{
    (void)arena;
    cells_each(pass_on, &(Passing){visit, data, 0});
}

bool any_block_holding(Addr address, Block *block)
{
    size_t above = ARRAY_COUNT_UP_TO(Block, large_blocks, start, address);

    if (above && block_holds(array_at(large_blocks, above - 1), address)) {
        *block = *ARRAY_AT(Block, large_blocks, above - 1);
        return true;
    }
    return cells_find_small(address, block);
}

/* NULL in a gap. `end` is where either stops. */
static const Region *region_at(Addr address, Addr *end)
{
    const Region *region = region_from(surveyed_regions, address);
    bool holds = region && region->start <= address;

    *end = !region ? 0 : holds ? region->end : region->start;
    return holds ? region : NULL;
}

Addr process_readable_run(Addr start, bool *readable)
{
    Addr end;
    const Region *region = region_at(start, &end);

    *readable = region && region->is_readable;
    return end;
}

Addr process_plain_memory_end(Addr address)
{
    Addr end;
    const Region *region = region_at(address, &end);

    return region && region->is_readable && !region->is_shared && !region_has_file(region) ? end
                                                                                           : 0;
}

bool process_is_in_object(Addr address, AddressRange *same)
{
    Addr end;
    const Region *region = region_at(address, &end);

    *same = (AddressRange){region ? region->start : address, end - 1};
    return region && region->is_readable && region_has_file(region) && object_around(address);
}

/* A shared page is in the page cache, and not yet in a copy's tables. A private one that is in
 * doubt is read, since a missed pointer would be a false leak. */
static void move_window(Addr page, const Region *region)
{
    size_t count = MIN((region->end - page) / process_page_bytes(), WINDOW_PAGES);
    ULong entries[WINDOW_PAGES];

    window.start = page;
    window.end = page + count * process_page_bytes();
    if (!region->is_shared && read_entries(page, entries, count)) {
        for (size_t i = 0; i < count; i++)
            window.exists[i] = (entries[i] & EXISTS) != 0;
    } else if ((!region->is_shared && !region_has_file(region)) ||
               mincore((void *)page, window.end - page, window.exists) != 0) {
        memset(window.exists, 1, count);
    }
}

void process_each_written_run(Arena *arena, Addr start, Addr end, RunVisitor visit, void *data)
{
    size_t page_bytes = process_page_bytes();

    (void)arena;
    for (Addr next; start && start < end; start = next) {
        const Region *region = region_at(start, &next);

        if (!region)
            continue;
        if (start < window.start || start >= window.end)
            move_window(ROUND_DOWN(start, page_bytes), region);

        size_t page = (start - window.start) / page_bytes;
        bool exists = window.exists[page] & 1;
        do
            next = window.start + ++page * page_bytes;
        while (next < MIN(window.end, end) && (window.exists[page] & 1) == exists);
        if (exists)
            visit(start, MIN(next, end), data);
    }
}

static void add_run(Addr start, Addr end, void *sum)
{
    *(size_t *)sum += end - start;
}

size_t memory_resident_in(Addr start, Addr end)
{
    size_t sum = 0;

    if (pagemap >= 0)
        process_each_written_run(NULL, start, end, add_run, &sum);
    return sum;
}

/* A stack on the heap is scanned as the block that it is. */
void process_forget_stacks(Addr start, size_t size)
{
    (void)start, (void)size;
}
