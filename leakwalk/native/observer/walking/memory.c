#include "native/observer/walking/memory.h"

#include "core/base/text.h"
#include "native/observer/process/parallel_reads.h"
#include "native/observer/process/proc.h"
#include "record/process/pagemap.h"

enum { RUN_BYTES = 1 << 18, WINDOW_BYTES = 1 << 16, LINE_BYTES = 4096, LINES = 1024 };

typedef void (*RangeVisitor)(Addr start, Addr end, void *data);

Array *surveyed_regions;

static struct {
    uint8_t *room;
    size_t size, used;
    Array *windows; /* Of Window, in order of address. */
    bool are_all, leave_shared;
} copies;

/* Recent small reads. */
static struct {
    Addr starts[LINES]; /* Each plus one, or 0. */
    uint8_t bytes[LINES][LINE_BYTES];
} lines;

/* The latest that was read for a visitor. */
static struct {
    Addr start, end;
    uint8_t bytes[RUN_BYTES];
} run;

/* The flags of some pages. */
static struct {
    Addr start, end;
    uint8_t flags[PAGEMAP_MOST_PAGES];
} pages;

void memory_forget_copies(void)
{
    copies.windows = copies.windows ?: NEW_ARRAY(Window);
    array_truncate(copies.windows, 0);
    copies.used = 0;
    copies.are_all = copies.leave_shared = false;
}

void memory_forget_pages(void)
{
    pages.start = pages.end = 0;
}

void memory_survey(void)
{
    array_delete(surveyed_regions);
    surveyed_regions = regions_read();
    memory_forget_copies();
    memset(lines.starts, 0, sizeof lines.starts);
    run.start = run.end = 0;
    memory_forget_pages();
}

void memory_release(void)
{
    memory_forget_copies();
    if (copies.room)
        platform_unmap(copies.room, copies.size);
    copies.room = NULL;
    copies.size = 0;
}

bool memory_reserve(size_t bytes, bool touches)
{
    if (bytes <= copies.size)
        return true;
    memory_release();
    copies.room = platform_map(bytes);
    copies.size = copies.room ? bytes : 0;
    for (size_t at = 0; touches && at < copies.size; at += process_page_bytes())
        copies.room[at] = 0;
    return copies.room;
}

bool region_is_plain(const Region *region)
{
    static const char *const devices[] = {"/dev/zero*", "/dev/shm/*", NULL};

    return region->is_readable &&
           (region->path[0] == '[' ? !text_starts_with(region->path, "[v")
                                   : !text_starts_with(region->path, "/dev/") ||
                                         text_matches_any(region->path, devices)) &&
           strcmp(region->path, "/memfd:leakwalk") != 0;
}

/* With no pagemap every page counts as written, since a missed pointer would be a false leak. */
static uint8_t flags_at(Addr address, Addr limit)
{
    size_t page_bytes = process_page_bytes();

    if (proc.core)
        return proc.core->has_data(address) ? PAGE_IS_PRESENT : 0;
    if (address < pages.start || address >= pages.end) {
        Addr start = ROUND_DOWN(address, page_bytes);
        unsigned count = MIN((limit - start - 1) / page_bytes + 1, PAGEMAP_MOST_PAGES);

        pages.start = start;
        pages.end = start + count * page_bytes;
        if (!pagemap_read(proc.pagemap, proc.base + start, pages.flags, count))
            memset(pages.flags, PAGE_IS_SWAPPED, count);
    }
    return pages.flags[(address - pages.start) / page_bytes];
}

static void each_written_range(Addr start, Addr end, RangeVisitor visit, void *data)
{
    for (const Region *region; start < end && (region = region_from(surveyed_regions, start));
         start = region->end) {
        Addr last = MIN(end, region->end - region->absent_bytes);
        Addr first = start = MAX(start, region->start);

        if (start >= last || !region_is_plain(region) || region->is_relocations_only)
            continue;
        for (Addr next; start < last; start = next) {
            uint8_t flags = flags_at(start, region->end);

            next = MIN(last - 1, start | (process_page_bytes() - 1)) + 1;
            if (region->is_shared ? flags : page_was_written(flags))
                continue;
            if (first < start)
                visit(first, start, data);
            first = next;
        }
        if (first < last)
            visit(first, last, data);
    }
}

static void add_length(Addr start, Addr end, void *sum)
{
    *(size_t *)sum += end - start;
}

size_t memory_resident_in(Addr start, Addr end)
{
    size_t sum = 0;

    if (proc.core) {
        each_written_range(start, end, add_length, &sum);
        return sum;
    }
    for (Addr at = start, next; at < end; at = next) {
        next = MIN(end - 1, at | (process_page_bytes() - 1)) + 1;
        sum += flags_at(at, ~(Addr)0 - process_page_bytes()) & PAGE_IS_PRESENT ? next - at : 0;
    }
    return sum;
}

typedef struct {
    Array *pieces; /* Of MemoryPiece. */
    bool fits;
} Plan;

static void plan_range(Addr start, Addr end, void *data)
{
    Plan *plan = data;
    Window *last = array_last(copies.windows);

    if (!(plan->fits &= end - start <= copies.size - copies.used))
        return;
    if (last && last->end == start)
        last->end = end;
    else
        array_add(copies.windows, &(Window){start, end, copies.room + copies.used});
    for (size_t size; (size = MIN(end - start, RUN_BYTES)); start += size, copies.used += size)
        array_add(plan->pieces, &(MemoryPiece){start, size, copies.room + copies.used});
}

void memory_copy(Addr start, Addr end)
{
    const Window *last = array_last(copies.windows);
    Plan plan = {NEW_ARRAY(MemoryPiece), true};

    each_written_range(MAX(start, last ? last->end : 0), end, plan_range, &plan);
    parallel_read(plan.pieces, NULL, NULL);
    array_delete(plan.pieces);
}

bool memory_copy_all(bool leave_shared, bool (*may_go_on)(void *data), void *data)
{
    Plan plan = {NEW_ARRAY(MemoryPiece), true};

    for (size_t i = 0; i < array_size(surveyed_regions) && plan.fits; i++) {
        const Region *region = array_at(surveyed_regions, i);

        if (!(leave_shared && region->is_shared))
            each_written_range(region->start, region->end, plan_range, &plan);
    }
    copies.leave_shared = leave_shared;
    if (!(copies.are_all = plan.fits && parallel_read(plan.pieces, may_go_on, data)))
        memory_forget_copies();
    array_delete(plan.pieces);
    return copies.are_all;
}

/* The first copy that ends above an address, or NULL. Most reads are near the one before. */
static inline const Window *copy_from(Addr address)
{
    static size_t below;
    const Window *latest =
        below < array_size(copies.windows) ? array_at(copies.windows, below) : NULL;

    if (latest && latest->start <= address && address < latest->end)
        return latest;
    below = ARRAY_COUNT_UP_TO(Window, copies.windows, end, address);
    return below < array_size(copies.windows) ? array_at(copies.windows, below) : NULL;
}

Addr memory_first_written(Addr start, Addr end)
{
    if (copies.are_all)
        return copy_from(start) ? MIN(MAX(copy_from(start)->start, start), end) : end;
    for (const Region *region; start < end && (region = region_from(surveyed_regions, start));
         start = region->end) {
        Addr last = region_is_plain(region) ? MIN(end, region->end - region->absent_bytes) : 0;

        for (start = MAX(start, region->start); start < last;
             start = MIN(last - 1, start | (process_page_bytes() - 1)) + 1) {
            if (page_was_written(flags_at(start, region->end)))
                return start;
        }
    }
    return end;
}

typedef struct {
    BytesVisitor visit;
    void *data;
} Reading;

/* Short ranges that follow one another, as the gaps between blocks do, are read together. */
static size_t bytes_to_read(Addr start, size_t size)
{
    const Region *region = region_at(surveyed_regions, start);
    size_t page_bytes = process_page_bytes();
    Addr end = ROUND_UP(start + size, page_bytes);

    if (size >= page_bytes || start - run.start >= run.end - run.start + page_bytes ||
        end < start || region->is_shared)
        return size;
    while (end - start < WINDOW_BYTES && end < region->end - region->absent_bytes &&
           page_was_written(flags_at(end, region->end)))
        end += page_bytes;
    return MIN(end - start, RUN_BYTES);
}

/* The visitor may read on, but not through this. */
static void read_range(Addr start, Addr end, void *data)
{
    const Reading *reading = data;

    for (size_t size; (size = MIN(end - start, RUN_BYTES - start % RUN_BYTES)); start += size) {
        if (start < run.start || start + size - run.start > run.end - run.start) {
            MemoryPiece piece = {start, bytes_to_read(start, size), run.bytes};

            piece_read(&piece);
            run.start = start;
            run.end = start + piece.size;
        }
        reading->visit(start, run.bytes + (start - run.start), size, reading->data);
    }
}

static bool is_shared(Addr address)
{
    const Region *region = region_at(surveyed_regions, address);

    return region && region->is_shared;
}

void memory_each_written_run(Process *process, Arena *arena, Addr start, Addr end,
                             BytesVisitor visit, void *data)
{
    (void)process, (void)arena;
    for (Addr next; start < end; start = next) {
        const Window *copy = copy_from(start);
        bool is_copied = copy && copy->start <= start;

        next = MIN(end, !copy ? end : is_copied ? copy->end : copy->start);
        if (is_copied)
            visit(start, copy->bytes + (start - copy->start), next - start, data);
        else if (!copies.are_all || (copies.leave_shared && is_shared(start)))
            each_written_range(start, next, read_range, &(Reading){visit, data});
    }
}

Window memory_window_at(Process *process, Addr address)
{
    static uint8_t bytes[WINDOW_BYTES];
    const Window *copy = copy_from(address);
    const Region *region = region_at(surveyed_regions, address);

    (void)process;
    if (copy && copy->start <= address)
        return *copy;
    if (copies.are_all || !region || !region_is_plain(region) || region->is_shared)
        return (Window){address, address, NULL};

    Addr end = MIN(region->end, copy ? copy->start : region->end);

    return (Window){
        address, address + proc_read_some(address, bytes, MIN(end - address, sizeof bytes)), bytes};
}

/* Gives where the bytes are, and lowers `count` to how many are there. NULL if there are none. */
static const uint8_t *bytes_at(Addr address, size_t *count)
{
    const Window *copy = copy_from(address);
    Addr start = ROUND_DOWN(address, LINE_BYTES);
    unsigned line = start / LINE_BYTES % LINES;

    if (copy && copy->start <= address) {
        *count = MIN(*count, copy->end - address);
        return copy->bytes + (address - copy->start);
    }
    if (lines.starts[line] != start + 1) {
        const Region *region = region_at(surveyed_regions, address);

        if (!region || !region_is_plain(region))
            return NULL;
        lines.starts[line] = proc_read(start, lines.bytes[line], LINE_BYTES) ? start + 1 : 0;
    }
    *count = MIN(*count, start + LINE_BYTES - address);
    return lines.starts[line] ? lines.bytes[line] + (address - start) : NULL;
}

bool memory_read_bytes(Process *process, Addr start, void *copy, size_t count)
{
    const Window *window = copy_from(start);

    (void)process;
    if (count == sizeof(Addr) && window && window->start <= start && window->end - start >= count) {
        memcpy(copy, window->bytes + (start - window->start), sizeof(Addr));
        return true;
    }
    for (size_t done = 0, part; done < count; done += part) {
        part = count - done;

        const uint8_t *bytes = start + done >= start ? bytes_at(start + done, &part) : NULL;

        if (!bytes)
            return false;
        memcpy((char *)copy + done, bytes, part);
    }
    return true;
}

typedef struct {
    Addr start;
    uint8_t *to;
} Destination;

static void place_run(Addr start, const uint8_t *bytes, size_t count, void *data)
{
    const Destination *destination = data;

    memcpy(destination->to + (start - destination->start), bytes, count);
}

bool memory_read_run(Addr start, void *copy, size_t count)
{
    const Region *region = region_at(surveyed_regions, start);

    if (!region || !region_is_plain(region) || start + count < start)
        return false;
    memset(copy, 0, count);
    memory_each_written_run(NULL, NULL, start, start + count, place_run,
                            &(Destination){start, copy});
    return true;
}
