#include "record/blocks/allocator.h"

#include "core/base/platform.h"

static void fill_large(Span *span, Block *block)
{
    span->kind = SPAN_LARGE;
    span->large.size = block->size;
    span->large.owner = block->owner;
    block->start = span->start;
    block->padding = whole_pages(block->size) - block->size;
}

static bool allocate_large(Block *block, size_t alignment, size_t room)
{
    Span *span =
        (ptrdiff_t)room < 0 ? NULL : pages_take(whole_pages(room), MAX(alignment, PAGE_BYTES));

    if (!span)
        return false;
    if (span->kind == SPAN_DIRTY)
        pages_zero(span->start, span->bytes);
    fill_large(span, block);
    return true;
}

bool allocator_allocate_slowly(Block *block, size_t alignment)
{
    if (block->size > SLAB_LARGEST_BLOCK || alignment > PAGE_BYTES)
        return allocate_large(block, alignment, block->size);

    /* Slabs start on a page, and the largest class is a multiple of one. */
    SizeClass *class = size_class_for(block->size);
    while (class->slot_bytes & (alignment - 1))
        class ++;
    return slab_allocate(class, block);
}

bool allocator_free_slowly(Addr start, Block *freed)
{
    Span *span = span_at(start);

    if (!allocator_find(start, freed) || freed->start != start)
        return false;
    if (span->kind == SPAN_LARGE) {
        pages_give_back(span);
    } else {
        page_repairs.renew(start, span->slab.slot_bytes);
        slab_free(span, slab_slot_at(span, start, freed));
    }
    return true;
}

void allocator_set_owner(Addr start, Owner owner)
{
    Span *span = span_at(start);
    Block block;

    if (span->kind == SPAN_LARGE) {
        span->large.owner = owner;
    } else {
        Slot *slot = slab_slot_at(span, start, &block);

        *slot = (Slot){owner.site, owner.thread, slot->size_or_next};
    }
}

static bool resize_in_slot(Span *span, const Block *old, Block *block)
{
    size_t room = span->slab.slot_bytes;
    Block same;

    if (block->size >= room || 2 * size_class_for(block->size)->slot_bytes <= room)
        return false;
    *slab_slot_at(span, old->start, &same) =
        (Slot){block->owner.site, block->owner.thread, (uint16_t)block->size};
    block->start = old->start;
    block->padding = room - block->size;
    return true;
}

static bool resize_in_span(Span *span, const Block *old, Block *block)
{
    size_t bytes = whole_pages(block->size);

    if (block->size <= SLAB_LARGEST_BLOCK || (bytes > span->bytes && !pages_extend(span, bytes)))
        return false;
    if (block->size < old->size && bytes < span->bytes)
        pages_trim(span, bytes);
    fill_large(span, block);
    return true;
}

/* A large block that must move to grow gets half as much again, untouched, so that growing it step
 * by step copies each byte only a few times. */
static bool allocate_for_move(const Block *old, Block *block)
{
    size_t room = old->size + old->size / 2;

    if (old->size > SLAB_LARGEST_BLOCK && old->size < block->size && block->size < room &&
        allocate_large(block, 0, room))
        return true;
    return allocator_allocate(block, 0);
}

static void clear_padding(const Block *block)
{
    if (span_at(block->start)->is_altered)
        page_repairs.unprotect(block->start + block->size, block->padding);
    memset((void *)(block->start + block->size), 0, block->padding);
}

/* The program may use the padding, which malloc_usable_size tells it of. */
static void copy_contents(const Block *old, const Block *block)
{
    size_t bytes = MIN(old->size + old->padding, block->size);
    size_t whole = ROUND_DOWN(bytes, SLAB_GRANULE);

    if (span_at(old->start)->is_altered)
        page_repairs.unprotect(old->start, bytes);
    copy_granules(block->start, old->start, whole);
    if (whole < bytes)
        memcpy((void *)(block->start + whole), (const void *)(old->start + whole), bytes - whole);
}

bool allocator_resize(const Block *old, Block *block)
{
    Span *span = span_at(old->start);
    Block freed;

    if ((ptrdiff_t)block->size < 0)
        return false;
    if (span->kind == SPAN_SLAB ? resize_in_slot(span, old, block)
                                : resize_in_span(span, old, block)) {
        if (block->size < old->size)
            clear_padding(block);
        return true;
    }
    if (!allocate_for_move(old, block))
        return false;
    copy_contents(old, block);
    return allocator_free(old->start, &freed);
}

void allocator_each_block(BlockVisitor visit, void *data)
{
    for (Span *span = pages_next_span(0); span; span = pages_next_span(span->start + span->bytes)) {
        size_t step = span->kind == SPAN_SLAB ? span->slab.slot_bytes : span->bytes;
        Block block;

        for (size_t offset = 0; offset < span->bytes; offset += step) {
            if (allocator_find(span->start + offset, &block))
                visit(&block, data);
        }
    }
}

bool allocator_is_valid(void)
{
    for (Span *span = pages_next_span(0); span; span = pages_next_span(span->start + span->bytes)) {
        if (span->kind == SPAN_SLAB ? !slab_is_valid(span)
                                    : whole_pages(span->large.size) > span->bytes)
            return false;
    }
    return pages_are_valid();
}
