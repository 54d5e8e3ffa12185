/* What record/scan/own_process.h asks of the program's address space. */
#include "valgrind/platform/client_memory.h"
#include "record/scan/own_process.h"
#include "valgrind/platform/valgrind_api.h"

size_t process_page_bytes(void)
{
    return VKI_PAGE_SIZE;
}

static ULong probe_round = 1;

void client_memory_forget_probes(void)
{
    probe_round++;
}

Addr process_map_heap(size_t bytes)
{
    SysRes mapped = VG_(am_mmap_client_heap)(bytes, VKI_PROT_READ | VKI_PROT_WRITE);

    return sr_isError(mapped) ? 0 : sr_Res(mapped);
}

bool process_unmap_heap(Addr start, size_t bytes)
{
    Bool held_code;

    if (sr_isError(VG_(am_munmap_client)(&held_code, start, bytes)))
        return false;
    client_memory_forget_probes();
    if (held_code)
        VG_(discard_translations)(start, bytes, "leakwalk");
    return true;
}

bool process_discard_pages(Addr start, size_t bytes)
{
    enum { ADVISE_DONT_NEED = 4 };

    return !sr_isError(system_call(__NR_madvise, start, bytes, ADVISE_DONT_NEED));
}

/* A page past the end of its file, or one made a guard by madvise, looks like any other to
 * Valgrind. This futex call has the kernel read a word, and wakes nobody. */
static bool page_is_readable(Addr address)
{
    enum { COMPARE_AND_REQUEUE = 4, PRIVATE = 128 };
    Addr word = ROUND_DOWN(address, sizeof(int));
    SysRes result =
        VG_(do_syscall)(__NR_futex, word, COMPARE_AND_REQUEUE | PRIVATE, 0, 0, word, 0, 0, 0);

    return !sr_isError(result) || sr_Err(result) != VKI_EFAULT;
}

/* Valgrind cannot catch a fault inside a helper, which is where monitor commands can run. So a page
 * outside our heap is probed before it is read. A walk reads the same pages again and again, and
 * only a file can be cut short meanwhile. If that were an object's, the program would crash too. */
Addr process_readable_run(Addr start, bool *readable)
{
    static struct {
        Addr end;
        ULong round;
    } probed[4096];
    Addr end = VG_PGROUNDDN(start) + VKI_PAGE_SIZE;
    typeof(*probed) *slot = &probed[start / VKI_PAGE_SIZE % COUNT_OF(probed)];

    if ((*readable = slot->end == end && slot->round == probe_round))
        return end;

    const NSegment *segment = VG_(am_find_nsegment)(start);

    /* Every target's hardware lets a writable page be read. */
    *readable = segment && (segment->kind & (SkAnonC | SkFileC | SkShmC)) &&
                (segment->hasR || segment->hasW);
    if (segment && (!*readable || segment->isCH))
        return segment->end + 1;
    *readable = *readable && page_is_readable(start);
    if (*readable && (segment->kind == SkAnonC || process_is_in_object(start, &(AddressRange){0})))
        *slot = (typeof(*slot)){end, probe_round};
    return end;
}

bool client_memory_is_mapped(Addr start, size_t bytes)
{
    static struct {
        Addr start, last;
        ULong round;
    } recent[64];
    typeof(*recent) *slot = &recent[(start >> 16) % COUNT_OF(recent)];

    if (LIKELY(slot->round == probe_round && slot->start <= start && start <= slot->last &&
               slot->last - start >= bytes))
        return true;
    if (!program_can_read(start, bytes))
        return false;

    const NSegment *segment = VG_(am_find_nsegment)(start);

    *slot = (typeof(*slot)){segment->start, segment->end, probe_round};
    return true;
}

Addr process_plain_memory_end(Addr address)
{
    const NSegment *segment = VG_(am_find_nsegment)(address);

    return segment && segment->kind == SkAnonC && segment->hasR ? segment->end + 1 : 0;
}
