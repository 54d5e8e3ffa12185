#include "record/blocks/all_blocks.h"

#include "record/blocks/allocator.h"

bool any_block_holding(Addr address, Block *block)
{
    bool found = allocator_find(address, block) && block_holds(block, address);

    for (ForeignHeap *heap = foreign_heaps; heap; heap = heap->next) {
        const Block *inner = foreign_is_hidden(heap) ? NULL : foreign_at_or_below(heap, address);

        if (inner && block_holds(inner, address) &&
            (!found || inner->size < block->size + site_is_of_chunks(block->owner.site))) {
            *block = *inner;
            found = true;
        }
    }
    return found;
}

typedef struct {
    const ForeignHeap *heap;
    IndexCursor cursor;
    const Block *block; /* The next, or NULL. */
} Source;

/* Merges the heaps, each of which is in order. */
typedef struct {
    Source *sources;
    unsigned count;
    InnerBlockVisitor visit;
    void *data;
    bool is_holding_back; /* A block, until the next shows whether it is inside. */
    Block held_back;
    const ForeignHeap *its_heap;
} Merge;

static bool comes_before(const Block *one, const Block *other)
{
    return !other || one->start < other->start ||
           (one->start == other->start && one->size > other->size);
}

static inline void visit_held_back(const Merge *merge)
{
    merge->visit(&merge->held_back, foreign_traits(merge->its_heap, merge->held_back.start),
                 merge->data);
}

static void pass_on(Merge *merge, const Block *block, const ForeignHeap *heap)
{
    if (site_is_of_chunks(block->owner.site))
        return;
    if (merge->is_holding_back && !block_holds(&merge->held_back, block->start))
        visit_held_back(merge);
    merge->is_holding_back = true;
    merge->held_back = *block;
    if (heap)
        merge->held_back.padding = foreign_padding(heap, block);
    merge->its_heap = heap;
}

/* With no limit, all that are left. */
static void pass_on_foreign_before(Merge *merge, const Block *limit)
{
    for (Source *first = NULL;; first = NULL) {
        for (Source *source = merge->sources; source < merge->sources + merge->count; source++) {
            if (source->block && comes_before(source->block, first ? first->block : limit))
                first = source;
        }
        if (!first)
            return;
        pass_on(merge, first->block, first->heap);
        first->block = block_index_next(&first->cursor);
    }
}

static void take_own(const Block *block, void *merge)
{
    pass_on_foreign_before(merge, block);
    pass_on(merge, block, NULL);
}

void each_inner_block(Arena *arena, InnerBlockVisitor visit, void *data)
{
    Merge merge = {.visit = visit, .data = data};

    for (const ForeignHeap *heap = foreign_heaps; heap; heap = heap->next) {
        Source source = {heap, block_index_start(heap->blocks), NULL};

        source.block = foreign_is_hidden(heap) ? NULL : block_index_next(&source.cursor);
        merge.sources = arena_resize(arena, merge.sources, merge.count + 1, sizeof source);
        merge.sources[merge.count++] = source;
    }
    allocator_each_block(take_own, &merge);
    pass_on_foreign_before(&merge, NULL);
    if (merge.is_holding_back)
        visit_held_back(&merge);
    arena_free(arena, merge.sources);
}
