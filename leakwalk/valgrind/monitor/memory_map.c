#include "valgrind/monitor/memory_map.h"

#include "record/blocks/all_blocks.h"
#include "record/blocks/allocator.h"
#include "record/heap/mappings.h"
#include "record/questions/memory_split.h"
#include "valgrind/platform/own_segments.h"
#include "valgrind/stacks/threads.h"
#include "valgrind/watch/watchlist.h"

typedef struct {
    MemorySplit amounts;
    Array *written_by_context; /* What is in RAM of the own mappings made as the program ran. */
} Split;

static void add_range(MemoryAmount *amount, Addr start, Addr last)
{
    UChar in_memory[4096];

    amount->mapped += last - start + 1;
    for (SizeT pages = (last - start) / VKI_PAGE_SIZE + 1, count; pages > 0; pages -= count) {
        count = MIN(pages, sizeof in_memory);
        if (sr_isError(system_call(__NR_mincore, start, count * VKI_PAGE_SIZE, (UWord)in_memory)))
            return;
        for (SizeT i = 0; i < count; i++)
            amount->resident += in_memory[i] & 1 ? VKI_PAGE_SIZE : 0;
        start += count * VKI_PAGE_SIZE;
    }
}

static void add_own(Split *split, ContextId context, Addr start, Addr last)
{
    ULong before = split->amounts.own.resident;

    add_range(&split->amounts.own, start, last);
    usage_add(split->amounts.own_by_context, context, (Long)(last - start) + 1, 1);
    if (context != CONTEXT_START_UP && split->amounts.own.resident > before)
        usage_add(split->written_by_context, context, (Long)(split->amounts.own.resident - before),
                  1);
}

/* Valgrind joins neighbouring mappings into one segment, so take it apart again. */
static void add_anonymous(Split *split, Addr start, Addr segment_last)
{
    for (Addr last = start - 1; last != segment_last; start = last + 1) {
        const Mapping *mapping = mapping_from(start);
        Bool inside = mapping && mapping->range.first <= start;

        last = MIN(segment_last, !mapping ? segment_last
                                 : inside ? range_last(&mapping->range)
                                          : mapping->range.first - 1);
        Addr same_until;
        Bool is_allocators = foreign_is_own_memory(start + VKI_PAGE_SIZE - 1, &same_until);

        last = MIN(last, VG_PGROUNDDN(MIN(same_until, last) + 1) - 1);
        if (is_allocators) {
            add_range(&split->amounts.heap, start, last);
        } else if (threads_have_stack_in(start, inside ? last : segment_last)) {
            /* The first thread's grows with no mapping call. */
            add_range(&split->amounts.stacks, start, last);
        } else if (inside) { /* The rest lies above the break: Valgrind never unmaps that. */
            add_own(split, mapping->context, start, last);
        }
    }
}

static void add_segment(Split *split, NSegment segment)
{
    if (segment_is_valgrinds(&segment))
        return;
    if (segment.isCH)
        add_range(&split->amounts.heap, segment.start, segment.end);
    else if (!segment.hasR && !segment.hasW && !segment.hasX)
        split->amounts.reserved.mapped += segment.end - segment.start + 1;
    else if (segment.kind == SkFileC)
        add_range(&split->amounts.files, segment.start, segment.end);
    else
        add_anonymous(split, segment.start, segment.end);
}

static void add_size(const Block *block, void *total)
{
    if (!site_is_of_chunks(block->owner.site))
        *(ULong *)total += block->size;
}

static Split split_memory(void)
{
    Split split = {.amounts.own_by_context = NEW_ARRAY(Share),
                   .written_by_context = NEW_ARRAY(Share)};
    Int count;
    Addr *starts = VG_(get_segment_starts)(SkAnonC | SkFileC | SkShmC, &count);

    for (Int i = 0; i < count; i++)
        add_segment(&split, *VG_(am_find_nsegment)(starts[i]));
    VG_(free)(starts);
    return split;
}

Array *memory_map_written(void)
{
    Split split = split_memory();

    array_delete(split.amounts.own_by_context);
    return split.written_by_context;
}

void memory_map_print(Output *out)
{
    Split split = split_memory();
    ULong live = 0;

    allocator_each_block(add_size, &live);
    for (ForeignHeap *heap = foreign_heaps; heap; heap = heap->next)
        block_index_each(heap->blocks, add_size, &live);
    memory_split_print(out, &split.amounts, live,
                       watchlist_has_malloc()
                           ? NULL
                           : "The slack is that of leakwalk's allocator, and not the program's. "
                             "--heaps=libc runs the C library's.");
    array_delete(split.amounts.own_by_context);
    array_delete(split.written_by_context);
}
