#include "valgrind/platform/memory_reserve.h"

#include "core/base/text.h"
#include "valgrind/platform/kernel_text.h"

/* Walks may have a little of the reserve, so that a heap of few blocks is always explained. */
enum { RESERVE_BYTES = 48 << 20, WALKS_SHARE_BYTES = 8 << 20, LARGE_BYTES = 4 << 20 };

static struct {
    Addr start;
    SizeT bytes;
} reserve;

void memory_reserve_take(void)
{
    SysRes mapped = real_am_mmap_anon_float_valgrind(RESERVE_BYTES);

    reserve.start = sr_Res(mapped);
    reserve.bytes = sr_isError(mapped) ? 0 : RESERVE_BYTES;
}

static SysRes map_with_reserve(SizeT length, SizeT kept)
{
    SysRes mapped = real_am_mmap_anon_float_valgrind(length);

    while (sr_isError(mapped) && reserve.bytes > kept) {
        SizeT given_up = MIN(VG_PGROUNDUP(length), reserve.bytes - kept);

        reserve.bytes -= given_up;
        VG_(am_munmap_valgrind)(reserve.start + reserve.bytes, given_up);
        mapped = real_am_mmap_anon_float_valgrind(length);
    }
    return mapped;
}

/* Valgrind's own allocator gets its memory here. */
SysRes wrapped_am_mmap_anon_float_valgrind(SizeT length)
{
    return map_with_reserve(length, 0);
}

/* Large arrays are read at random, and with small pages TLB misses take most of the time. */
static void *with_huge_pages(void *start, SizeT bytes)
{
    enum { ADVISE_HUGE_PAGES = 14 };

    if (bytes >= LARGE_BYTES)
        system_call(__NR_madvise, VG_PGROUNDUP(start), VG_PGROUNDDN(bytes - VKI_PAGE_SIZE),
                    ADVISE_HUGE_PAGES);
    return start;
}

void *platform_resize(void *memory, size_t bytes)
{
    return with_huge_pages(VG_(realloc)("leakwalk", memory, bytes), bytes);
}

void platform_release(void *memory)
{
    VG_(free)(memory);
}

static Bool group_number(const HChar *group, const HChar *file, const HChar *key, ULong *number)
{
    return kernel_number(text_format("/sys/fs/cgroup%s/memory.%s", group, file), key, number);
}

/* A control group is limited by each one above it too. Its page cache can be given up. */
static void lower_to_groups(const HChar *line, void *data)
{
    ULong *room = data;

    if (!text_starts_with(line, "0::"))
        return;
    for (const HChar *group = line + VG_(strlen)("0::"); group;) {
        const HChar *slash = VG_(strrchr)(group, '/');
        ULong most;
        ULong used;
        ULong cache;

        if (group_number(group, "max", "", &most) && group_number(group, "current", "", &used) &&
            group_number(group, "stat", "file ", &cache))
            *room = MIN(*room, most + cache - MIN(used, most + cache));
        group = slash ? text_intern_part(group, slash - group) : NULL;
    }
}

/* Linux overcommits, so a successful mmap does not show that the memory is there. */
static ULong available_memory(void)
{
    ULong available;
    ULong swap;
    ULong room = ~0ULL;

    if (kernel_number("/proc/meminfo", "MemAvailable:", &available) &&
        kernel_number("/proc/meminfo", "SwapFree:", &swap))
        room = (available + swap) << 10;
    kernel_each_line("/proc/self/cgroup", lower_to_groups, &room);
    return room;
}

/* The pages are touched at once, so that the next check of available memory counts them. */
void *platform_map(size_t bytes)
{
    enum { SPARE_BYTES = 2 * LARGE_BYTES };
    static SizeT unchecked_bytes;

    if ((unchecked_bytes += bytes) >= LARGE_BYTES) {
        unchecked_bytes = 0;
        if (available_memory() < (ULong)bytes + SPARE_BYTES)
            return NULL;
    }
    SysRes mapped = map_with_reserve(bytes, RESERVE_BYTES - WALKS_SHARE_BYTES);
    if (sr_isError(mapped))
        return NULL;
    volatile HChar *start = with_huge_pages((void *)sr_Res(mapped), bytes);
    for (SizeT offset = 0; bytes >= LARGE_BYTES && offset < bytes; offset += VKI_PAGE_SIZE)
        start[offset] = 0;
    return (void *)start;
}

void platform_unmap(void *memory, size_t bytes)
{
    VG_(am_munmap_valgrind)((Addr)memory, bytes);
}
