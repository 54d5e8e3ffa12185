/* The allocator that replaces malloc. New blocks read as zeros.
 *
 * Every block has at least one byte of padding. Otherwise a pointer just past its end, which every
 * full std::vector holds, would be a pointer to the next block, and would hide that one's loss.
 *
 * The program may keep pointers in the padding, so that never holds what a realloc has cut off.
 *
 * The caller holds the recorder's lock. */
#pragma once

#include "record/blocks/slabs.h"

bool allocator_allocate_slowly(Block *block, size_t alignment);

/* Takes the size and owner from `block`, and fills in the rest. `alignment` is a power of two, or 0
 * for the default. False if there is no memory. */
static inline bool allocator_allocate(Block *block, size_t alignment)
{
    if (LIKELY(block->size <= SLAB_LARGEST_BLOCK && !alignment))
        return slab_allocate(size_class_for(block->size), block);
    return allocator_allocate_slowly(block, alignment);
}

/* What a large block takes. */
static inline size_t whole_pages(size_t size)
{
    return ROUND_UP(size + 1, PAGE_BYTES);
}

/* The live block whose slot or span holds an address, padding included. O(1). */
static inline __attribute__((always_inline)) bool allocator_find(Addr address, Block *block)
{
    const Span *span = span_at(address);

    if (LIKELY(span && span->kind == SPAN_SLAB))
        return slab_slot_at(span, address, block) != NULL;
    if (!span || span->kind != SPAN_LARGE)
        return false;
    size_t size = span->large.size;
    *block = (Block){span->start, size, whole_pages(size) - size, span->large.owner, 0};
    return true;
}

bool allocator_free_slowly(Addr start, Block *freed);

/* False, and nothing changes, unless a live block starts at `start`. */
static inline bool allocator_free(Addr start, Block *freed)
{
    Span *span = span_at(start);

    if (UNLIKELY(!span || !span->is_plain_slab))
        return allocator_free_slowly(start, freed);
    Slot *slot = slab_slot_at(span, start, freed);
    if (UNLIKELY(!slot || freed->start != start))
        return false;
    slab_free(span, slot);
    return true;
}

void allocator_set_owner(Addr start, Owner owner);

/* Gives the live block `old` the size and owner in `block`, moving it if need be, and fills in the
 * rest. False, and nothing changes, if there is no memory. */
bool allocator_resize(const Block *old, Block *block);

/* In order of address. `visit` must not allocate or free. */
void allocator_each_block(BlockVisitor visit, void *data);

/* Whether all its pages and slabs are valid. */
bool allocator_is_valid(void);
