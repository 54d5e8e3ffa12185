#include "native/observer/process/regions.h"

#include <stdlib.h>
#include <unistd.h>

#include "core/base/text.h"
#include "native/observer/process/proc.h"

/* With the addresses that the kernel has, which may be wider than ours. */
typedef void (*LineVisitor)(ULong start, ULong end, Region region, void *data);

/* A line is "START-END rwxp OFFSET DEVICE INODE PATH". */
static void parse_line(char *line, LineVisitor visit, void *data)
{
    static const char deleted[] = " (deleted)";
    ULong start = strtoull(line, &line, 16);
    ULong end = strtoull(line + 1, &line, 16);
    Region region = {.is_readable = line[1] == 'r',
                     .is_writable = line[2] == 'w',
                     .is_executable = line[3] == 'x',
                     .is_shared = line[4] == 's'};

    region.offset = strtoull(line + 5, &line, 16);
    region.inode = strtoull(line + 1 + strcspn(line + 1, " "), &line, 10);
    line += strspn(line, " ");
    region.is_deleted = text_matches(line, "* (deleted)");
    region.path = text_intern_part(line, strlen(line) - region.is_deleted * strlen(deleted));
    visit(start, end, region, data);
}

static bool read_list(int file, Buffer *text)
{
    char piece[8192];

    lseek(file, 0, SEEK_SET);
    for (ssize_t count; (count = read(file, piece, sizeof piece)) > 0;)
        text->out.write(&text->out, piece, count);
    return array_size(text->bytes) > 0;
}

/* The process's own list is empty once its first thread has ended. */
static void each_line(LineVisitor visit, void *data)
{
    Buffer text = buffer_start();
    Array *threads = read_list(proc.maps, &text) ? NULL : proc_threads();

    for (size_t i = 0; i < array_size(threads) && !array_size(text.bytes); i++) {
        int id = *ARRAY_AT(int, threads, i);
        int file = id == proc.pid ? -1 : proc_file("task/%d/maps", id);

        if (file >= 0) {
            read_list(file, &text);
            close(file);
        }
    }
    for (char *line = (char *)buffer_text(&text), *end; (end = strchr(line, '\n'));
         line = end + 1) {
        *end = '\0';
        parse_line(line, visit, data);
    }
    array_delete(threads);
    buffer_destroy(&text);
}

/* The list of a running process can go back on itself. */
static void add_region(ULong start, ULong end, Region region, void *regions)
{
    const Region *before = array_last(regions);

    if (end <= proc.base || (start > proc.base && start - proc.base >= proc.reach))
        return;
    region.start = MAX(MAX(start, proc.base) - proc.base, before ? before->end : 0);
    region.end = MIN(end - proc.base, proc.reach);
    if (region.start < region.end)
        array_add(regions, &region);
}

Array *regions_read(void)
{
    if (proc.core)
        return array_copy(proc.core->regions);

    Array *regions = NEW_ARRAY(Region);

    each_line(add_region, regions);
    return regions;
}

static void take_base(ULong start, ULong end, Region region, void *wanted)
{
    (void)end;
    if (region.inode == ((const Region *)wanted)->inode && region.is_shared && !region.offset)
        proc.base = start - ((const Region *)wanted)->start;
}

void regions_find_base(ULong inode, Addr address, ULong reach)
{
    each_line(take_base, &(Region){address, .inode = inode});
    proc.reach = reach;
}

const Region *region_from(const Array *regions, Addr address)
{
    size_t low = ARRAY_COUNT_UP_TO(Region, regions, end, address);

    return low < array_size(regions) ? array_at(regions, low) : NULL;
}

const Region *region_at(const Array *regions, Addr address)
{
    const Region *region = region_from(regions, address);

    return region && region->start <= address ? region : NULL;
}
