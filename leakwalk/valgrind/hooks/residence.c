#include "valgrind/hooks/residence.h"

#include "record/blocks/foreign.h"
#include "record/scan/own_process.h"
#include "record/scan/pinned.h"
#include "valgrind/platform/own_segments.h"
#include "valgrind/roots/written_pages.h"
#include "valgrind/watch/watchlist.h"

enum { WINDOW_PAGES = PAGEMAP_MOST_PAGES };

/* The states of some pages of one segment. */
static struct {
    Int pagemap;
    Addr start, end;
    UChar flags[WINDOW_PAGES];
} window;

static Bool allocator_uses_break;

static void start_looking(void)
{
    window.pagemap = open_pagemap();
    window.start = window.end = 0;
}

static void stop_looking(void)
{
    if (window.pagemap >= 0)
        VG_(close)(window.pagemap);
}

/* A process that has changed its user or its root has no pagemap. mincore is right too, except that
 * it counts a file's page that only other processes have touched. */
static void move_window(Addr page, const NSegment *segment)
{
    UInt count = MIN((segment->end - page) / VKI_PAGE_SIZE + 1, WINDOW_PAGES);
    UChar in_ram = PAGE_IS_PRESENT | (segment->kind == SkAnonC ? 0 : PAGE_IS_OF_FILE);

    window.start = page;
    window.end = page + count * VKI_PAGE_SIZE;
    if (pagemap_read(window.pagemap, page, window.flags, count))
        return;

    Bool is_known =
        !sr_isError(system_call(__NR_mincore, page, count * VKI_PAGE_SIZE, (UWord)window.flags));

    for (UInt i = 0; i < count; i++)
        window.flags[i] = is_known & window.flags[i] ? in_ram : 0;
}

static void add_range(Resident *sum, Addr start, Addr end)
{
    for (Addr next; start != end; start = next) {
        Addr page = VG_PGROUNDDN(start);

        next = page == VG_PGROUNDDN(end) ? end : page + VKI_PAGE_SIZE;
        if (page - window.start >= window.end - window.start) {
            const NSegment *segment = VG_(am_find_nsegment)(page);

            if (!segment)
                continue;
            move_window(page, segment);
        }
        UInt index = (page - window.start) / VKI_PAGE_SIZE;
        if (window.flags[index] & PAGE_IS_PRESENT) {
            sum->bytes += next - start;
            sum->of_files += window.flags[index] & PAGE_IS_OF_FILE ? next - start : 0;
        }
    }
}

/* The rest keeps the readings under a four-hundredth of the run's time. */
Resident residence_read(ULong *rest)
{
    enum { PAGES_FOR_A_MILLISECOND = 100, PAGES_FOR_A_SEGMENT = 200 };
    Resident sum = {0};
    ULong pages = 0;
    Int count;
    Addr *starts = VG_(get_segment_starts)(SkAnonC | SkFileC | SkShmC, &count);

    start_looking();
    for (Int i = 0; i < count; i++) {
        const NSegment *segment = VG_(am_find_nsegment)(starts[i]);

        if ((segment->hasR || segment->hasW || segment->hasX) && !segment_is_valgrinds(segment)) {
            add_range(&sum, segment->start, segment->end + 1);
            pages += (segment->end - segment->start) / VKI_PAGE_SIZE + PAGES_FOR_A_SEGMENT;
        }
    }
    stop_looking();
    VG_(free)(starts);
    *rest = pages / PAGES_FOR_A_MILLISECOND;
    return sum;
}

static size_t allocators_resident_in(Addr start, Addr end)
{
    Resident sum = {0};
    Addr last;

    if (foreign_is_own_memory(start, &last) && last >= end - 1)
        add_range(&sum, start, end);
    return sum.bytes;
}

Array *residence_find_pinned(void)
{
    if (!watchlist_has_malloc())
        return NULL;
    start_looking();
    Array *usage =
        pinned_usage((AllocatorMemory){allocator_uses_break, allocators_resident_in}, &own_process);
    stop_looking();
    return usage;
}

void residence_note_break(void)
{
    allocator_uses_break = True;
}
