#include "record/track/pointers/pointees.h"

Pointees pointees;

void pointees_note_birth(const Block *block)
{
    Addr low = pointees.length ? MIN(pointees.low, block->start) : block->start;
    Addr end = MAX(pointees.low + pointees.length, block->start + block->size + 1);
    Block around;

    pointees.low = low;
    pointees.length = end - low;
    if (block->foreign_number && allocator_find(block->start, &around))
        pointees.has_nested |= !site_is_of_chunks(around.owner.site);
}

bool pointee_in_any_heap(Addr value, Block *block)
{
    /* A block's last word does not count: allocators point there, at the next block's header. */
    return any_block_holding(value, block) && !site_is_of_chunks(block->owner.site) &&
           (value == block->start || block->start + block->size - value > sizeof(Addr));
}
