#include "native/inspect/accounting.h"

#include "core/base/text.h"
#include "core/model/shares.h"
#include "native/observer/reading/objects.h"
#include "native/observer/walking/memory.h"
#include "record/scan/pinned.h"

typedef struct {
    MappedRange range;
    ResidentPart part;
} Use;

static void set_use(AddressMap *uses, Addr first, Addr last, ResidentPart part)
{
    range_remove(uses, first, last, NULL, NULL);
    range_add(uses, first, last, &(Use){.part = part});
}

static ResidentPart part_of(const Region *region)
{
    static const char *const no_files[] = {"/dev/zero", "/dev/shm/*", "/SYSV*", "/memfd:*", NULL};

    if (region_has_file(region) && !text_matches_any(region->path, no_files))
        return object_around(region->start) ? RESIDENT_OBJECTS : RESIDENT_FILES;
    return region->is_shared ? RESIDENT_SHARED : RESIDENT_MAPPINGS;
}

/* Each of these overrides those before. For now the blocks count as free. */
static AddressMap map_uses(const Heaps *heaps, const Array *stacks)
{
    AddressMap uses = {.record_size = sizeof(Use)};

    for (size_t i = 0; i < array_size(heaps->regions); i++) {
        const Region *region = array_at(heaps->regions, i);
        const CodeObject *object = region_has_file(region) ? NULL : object_around(region->start);

        if (region->is_readable)
            set_use(&uses, region->start, region->end - 1, part_of(region));
        if (region->is_readable && object)
            set_use(&uses, region->start, MIN(region->end, file_of(object)->high) - 1,
                    RESIDENT_OBJECTS);
    }
    for (size_t i = 0; i < array_size(stacks); i++)
        set_use(&uses, ARRAY_AT(AddressRange, stacks, i)->first,
                ARRAY_AT(AddressRange, stacks, i)->last, RESIDENT_STACKS);
    for (const HeapSpan *span = range_from(&heaps->spans, 0); span;
         span = range_from(&heaps->spans, range_last(&span->range) + 1))
        set_use(&uses, span->range.first, range_last(&span->range),
                span->kind == SPAN_OF_BLOCKS ? RESIDENT_FREE : RESIDENT_OVERHEAD);
    return uses;
}

/* Part of a large block may never have been touched. */
static ULong resident_in_blocks(const Graph *graph)
{
    ULong sum = 0;

    for (NodeId block = 0; block < graph->block_count; block++) {
        Addr start = graph->blocks[block].start;
        size_t size = graph_size(graph, block);

        sum += size < SMALLEST_PAGE ? size : memory_resident_in(start, start + size);
    }
    return sum;
}

static void move(ULong *resident, ResidentPart to, ULong bytes)
{
    bytes = MIN(bytes, resident[RESIDENT_FREE]);
    resident[RESIDENT_FREE] -= bytes;
    resident[to] += bytes;
}

static struct {
    const Heaps *heaps;
    const Graph *graph;
} pinning;

static void each_block(Process *process, Arena *arena, InnerBlockVisitor visit, void *data)
{
    const Graph *graph = pinning.graph;

    (void)process, (void)arena;
    for (NodeId block = 0; block < graph->block_count; block++)
        visit(&(Block){graph->blocks[block].start, graph_size(graph, block),
                       .owner.site = graph_context(graph, block)},
              (BlockTraits){0}, data);
}

static size_t resident_in_heap(Addr start, Addr end)
{
    const HeapSpan *span = heaps_span_at(pinning.heaps, start);

    return span && end - 1 <= range_last(&span->range) ? memory_resident_in(start, end) : 0;
}

static Array *find_pinned(const Heaps *heaps, const Graph *graph)
{
    pinning.heaps = heaps;
    pinning.graph = graph;

    Table shares =
        pinned_by_site((AllocatorMemory){!(heaps->allocators & FOUND_JEMALLOC), resident_in_heap},
                       &(Process){.each_block = each_block});
    Array *usage = NEW_ARRAY(Share);

    for (ContextId context = 0; context < shares.count; context++)
        usage_add(usage, context, TABLE_AT(Share, shares, context)->bytes,
                  TABLE_AT(Share, shares, context)->blocks);
    table_destroy(&shares);
    return usage;
}

Array *accounting_take(const Heaps *heaps, const Array *stacks, const Graph *graph,
                       ULong resident[RESIDENT_PARTS])
{
    AddressMap uses = map_uses(heaps, stacks);

    memory_forget_pages();
    for (const Use *use = range_from(&uses, 0); use;
         use = range_from(&uses, range_last(&use->range) + 1))
        resident[use->part] += memory_resident_in(use->range.first, range_last(&use->range) + 1);
    range_remove(&uses, 0, ~(Addr)0, NULL, NULL);
    move(resident, RESIDENT_BLOCKS, resident_in_blocks(graph));
    move(resident, RESIDENT_OVERHEAD, heaps->overhead);
    return find_pinned(heaps, graph);
}
