/* A private page was written only if it is in memory or in swap, and no longer its file's. A shared
 * one can also be in the page cache or on a disk with no trace in this process. When in doubt a
 * page is read, since a missed pointer would be a false leak. */
#include "valgrind/roots/written_pages.h"

#include "core/base/text.h"
#include "record/scan/own_process.h"
#include "valgrind/platform/descriptors.h"
#include "valgrind/platform/kernel_text.h"

#include <sys/sysinfo.h>

enum { WINDOW_PAGES = PAGEMAP_MOST_PAGES, SEEK_TO_DATA = 3 };

typedef struct {
    Addr start, end;
    Bool may_be_swapped;
} SharedMapping;

typedef enum {
    PAGE_EMPTY,
    PAGE_WRITTEN,
    PAGE_ELSEWHERE, /* Reading it maps it, which is undone afterwards. */
} PageState;

typedef struct {
    Int pagemap; /* Negative if it cannot be used. */
    Bool swap_is_used, knows_mappings;
    Array *shared;
    Addr start, end; /* Of the window. */
    UChar states[WINDOW_PAGES];
} Pages;

static Pages *pages;

/* Under qemu-user it is the emulator's, whose addresses may be others. So it is tried on a page. */
Int open_pagemap(void)
{
    static UChar room[2 << 16];
    volatile UChar *page = (UChar *)VG_PGROUNDUP(room);
    Int pagemap = VG_(fd_open)("/proc/self/pagemap", VKI_O_RDONLY, 0);
    UChar flags[2] = {PAGE_IS_PRESENT, 0};

    if (pagemap < 0)
        return pagemap;
    process_discard_pages((Addr)page, VKI_PAGE_SIZE);
    pagemap_read(pagemap, (Addr)page, &flags[0], 1);
    *page = 1;
    pagemap_read(pagemap, (Addr)page, &flags[1], 1);
    if (!(flags[0] & PAGE_IS_PRESENT) && (flags[1] & PAGE_IS_PRESENT))
        return pagemap;
    VG_(close)(pagemap);
    return -1;
}

/* A mapping's line is "START-END rw-s ...". In smaps, lines of "Key: N kB" follow it. */
static void note_mapping(const HChar *line, void *is_in_shared)
{
    HChar *rest;
    Addr start = VG_(strtoull16)(line, &rest);

    if (*rest == '-') {
        Addr end = VG_(strtoull16)(rest + 1, &rest);

        if ((*(Bool *)is_in_shared = text_matches(rest, " ???s *")))
            array_add(pages->shared, &(SharedMapping){start, end, pages->swap_is_used});
    } else if (*(Bool *)is_in_shared && text_matches(line, "Swap:* 0 kB")) {
        ((SharedMapping *)array_last(pages->shared))->may_be_swapped = False;
    }
}

static void start_looking(Arena *arena)
{
    struct sysinfo system = {.totalswap = 1};

    pages = NEW_IN(arena, Pages, 1);
    pages->pagemap = -1;
    pages->shared = NEW_ARRAY_IN(arena, SharedMapping);
    pages->pagemap = open_pagemap();
    system_call(__NR_sysinfo, (UWord)&system, 0, 0);
    pages->swap_is_used = system.freeswap < system.totalswap;
    pages->knows_mappings = kernel_each_line(
        pages->swap_is_used && pages->pagemap >= 0 ? "/proc/self/smaps" : "/proc/self/maps",
        note_mapping, &(Bool){False});
}

void written_pages_forget(void)
{
    if (pages && pages->pagemap >= 0)
        VG_(close)(pages->pagemap);
    pages = NULL;
}

/* Ends the window where the answer changes. */
static const SharedMapping *shared_mapping_of_window(void)
{
    for (size_t i = 0; i < array_size(pages->shared); i++) {
        const SharedMapping *mapping = ARRAY_AT(SharedMapping, pages->shared, i);
        Bool holds = mapping->start <= pages->start;

        if (mapping->end > pages->start) {
            pages->end = MIN(pages->end, holds ? mapping->end : mapping->start);
            return holds ? mapping : NULL;
        }
    }
    return NULL;
}

/* Sets the flag of each page of the window that its file has data for. */
static void add_data_on_disk(const NSegment *segment, UChar *exists, UInt count)
{
    const HChar *path = segment_path(segment);
    Int file = path ? VG_(fd_open)(path, VKI_O_RDONLY | OPEN_LARGE | VKI_O_NONBLOCK, 0) : -1;
    Off64T first = segment->offset + (Off64T)(pages->start - segment->start);
    struct vg_stat status;

    if (file < 0)
        return;
    Bool is_same_file = VG_(fstat)(file, &status) == 0 && status.ino == segment->ino;
    for (Off64T data = first; is_same_file && (data = VG_(lseek)(file, data, SEEK_TO_DATA)) >= 0 &&
                              data - first < (Off64T)count * (Off64T)VKI_PAGE_SIZE;
         data = (data | (Off64T)(VKI_PAGE_SIZE - 1)) + 1)
        exists[(SizeT)(data - first) / VKI_PAGE_SIZE] = 1;
    VG_(close)(file);
}

static void look_at_window(const NSegment *segment)
{
    const SharedMapping *shared = shared_mapping_of_window();
    UInt count = (pages->end - pages->start) / VKI_PAGE_SIZE;
    UChar flags[WINDOW_PAGES];
    UChar *states = pages->states;
    Bool has_entries = pagemap_read(pages->pagemap, pages->start, flags, count);

    if (has_entries && !shared && pages->knows_mappings) {
        for (UInt i = 0; i < count; i++)
            states[i] = page_was_written(flags[i]);
        return;
    }
    if ((shared ? shared->may_be_swapped : pages->swap_is_used) ||
        sr_isError(
            system_call(__NR_mincore, pages->start, pages->end - pages->start, (UWord)states)))
        VG_(memset)(states, 1, count);
    else if (shared || !pages->knows_mappings)
        add_data_on_disk(segment, states, count);
    for (UInt i = 0; i < count; i++)
        states[i] = !(states[i] & 1)                                         ? PAGE_EMPTY
                    : shared && has_entries && !(flags[i] & PAGE_IS_PRESENT) ? PAGE_ELSEWHERE
                                                                             : PAGE_WRITTEN;
}

/* Gives where the pages that are like an address's end, within its window. */
static Addr run_from(Addr address, PageState *state)
{
    if (address < pages->start || address >= pages->end) {
        const NSegment *segment = VG_(am_find_nsegment)(address);

        pages->start = VG_PGROUNDDN(address);
        pages->end = pages->start + VKI_PAGE_SIZE;
        pages->states[0] = PAGE_EMPTY;
        if (segment) {
            pages->end =
                pages->start + MIN(segment->end - pages->start + 1, WINDOW_PAGES * VKI_PAGE_SIZE);
            look_at_window(segment);
        }
    }
    SizeT page = (address - pages->start) / VKI_PAGE_SIZE;
    *state = pages->states[page];
    while (pages->start + ++page * VKI_PAGE_SIZE < pages->end && pages->states[page] == *state)
        ;
    return pages->start + page * VKI_PAGE_SIZE;
}

void process_each_written_run(Arena *arena, Addr start, Addr end, RunVisitor visit, void *data)
{
    if (!pages)
        start_looking(arena);
    for (Addr run_end; start < end; start = run_end) {
        PageState state;

        run_end = run_from(start, &state);
        run_end = MIN(run_end, end);
        if (state != PAGE_EMPTY)
            visit(start, run_end, data);
        if (state == PAGE_ELSEWHERE)
            process_discard_pages(VG_PGROUNDDN(start), VG_PGROUNDUP(run_end) - VG_PGROUNDDN(start));
    }
}
