/* Finds the block that a word points at, fast enough for every store. The caller holds the
 * recorder's lock. */
#pragma once

#include "record/blocks/all_blocks.h"
#include "record/blocks/allocator.h"

typedef struct {
    Addr low, length; /* Every block so far has been in this range. Generated code reads both. */
    bool has_nested;  /* Another heap has put a block inside one of ours. */
} Pointees;

extern Pointees pointees;

void pointees_note_birth(const Block *block);

bool pointee_in_any_heap(Addr value, Block *block);

static inline __attribute__((always_inline)) bool pointee_of(Addr value, Block *block)
{
    if (value - pointees.low >= pointees.length)
        return false;
    if (UNLIKELY(pointees.has_nested || !allocator_find(value, block) ||
                 site_is_of_chunks(block->owner.site)))
        return UNLIKELY(foreign_heaps) && pointee_in_any_heap(value, block);
    return block_holds(block, value);
}
