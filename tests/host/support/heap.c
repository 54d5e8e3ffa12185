#include "support/heap.h"

#include "record/blocks/allocator.h"
#include "record/heap/recording.h"
#include "support/code.h"

static SiteVerdict judge(ContextId context, Addr *allocator)
{
    (void)allocator;
    if (context == STACK("chunks"))
        return SITE_IS_CHUNKS;
    return context == STACK("ignored") ? SITE_IS_IGNORED : SITE_IS_COUNTED;
}

void heap_start(void)
{
    recording.run = (Run){"amd64", "program", .time_unit = TIME_BYTES};
    recording.clock.unit = TIME_BYTES;
    slabs_init(HEAP_ALIGNMENT);
    heap_init(&recording.clock, HEAP_ADMIN_BYTES, judge);
    timeline_start(&recording.timeline, &heap_ledger, (TimelineOptions){20, 3, true});
}

Addr heap_malloc(size_t size, ContextId context)
{
    Block block = {.size = size, .owner = {site_for(context, 0), running_thread_record}};

    EXPECT(allocator_allocate(&block, 0));
    heap_commit(heap_note_birth(&block), 0);
    return block.start;
}

void heap_free(Addr start, ContextId context)
{
    Block block;

    EXPECT(allocator_free(start, &block));
    heap_commit(0, heap_note_death(&block, DEATH_FREED, context));
}
