#include "valgrind/allocator/page_repairs.h"

#include "record/blocks/pages.h"
#include "record/heap/mappings.h"
#include "record/process/process.h"
#include "valgrind/platform/valgrind_api.h"

/* A page may hold another block's code, so it stays executable. */
static void unprotect(Addr start, size_t bytes)
{
    Addr end = VG_PGROUNDUP(start + bytes);
    Addr next;

    for (Addr page = VG_PGROUNDDN(start); page < end; page = next) {
        const NSegment *segment = VG_(am_find_nsegment)(page);

        next = segment ? MIN(segment->end + 1, end) : page + VKI_PAGE_SIZE;
        if (!segment || !(segment->kind & (SkAnonC | SkFileC | SkShmC)) ||
            (segment->hasR && segment->hasW))
            continue;
        UInt protection = VKI_PROT_READ | VKI_PROT_WRITE | (segment->hasX ? VKI_PROT_EXEC : 0);
        if (!sr_isError(system_call(__NR_mprotect, page, next - page, protection)))
            VG_(am_notify_mprotect)(page, next - page, protection);
    }
}

/* Valgrind may have reused addresses that the program unmapped. */
static Bool holds_valgrinds_memory(Addr start, Addr end)
{
    while (start < end) {
        const NSegment *segment = VG_(am_find_nsegment)(start);

        if (segment && (segment->kind & (SkAnonV | SkFileV)))
            return True;
        start = segment ? segment->end + 1 : start + VKI_PAGE_SIZE;
    }
    return False;
}

/* Valgrind marks a mapping as heap only where it chooses the address, so one is moved here. */
static void replace_pages(Addr start, size_t bytes)
{
    Addr fresh = process_map_heap(bytes);
    Bool held_code;

    if (!fresh)
        return;
    if (VG_(am_relocate_nooverlap_client)(&held_code, fresh, bytes, start, bytes)) {
        mappings_remove(start, bytes);
        if (held_code)
            VG_(discard_translations)(start, bytes, "leakwalk");
    } else if (fresh + bytes <= start || start + bytes <= fresh) { /* Else it filled the hole. */
        process_unmap_heap(fresh, bytes);
    }
}

static void renew(Addr start, size_t bytes)
{
    Addr first = VG_PGROUNDUP(start);
    Addr end = VG_PGROUNDDN(start + bytes);

    if (first < end && !holds_valgrinds_memory(first, end))
        replace_pages(first, end - first);
    unprotect(start, bytes);
}

void page_repairs_init(void)
{
    page_repairs = (PageRepairs){unprotect, renew};
}
