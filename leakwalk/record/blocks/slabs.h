/* Small blocks. A slab is a span cut into slots of one size class, with an 8-byte record for each.
 * Slabs with a free slot are listed by class. */
#pragma once

#include "record/blocks/granules.h"
#include "record/blocks/pages.h"

enum {
    SLAB_LARGEST_SLOT = 16384,
    SLAB_LARGEST_BLOCK = SLAB_LARGEST_SLOT - 1,
    SLAB_GRANULE = 8,
    SLAB_MOST_CLASSES = 96
};

typedef struct {
    Span *with_room;
    unsigned slot_bytes;
} SizeClass;

extern SizeClass size_classes[SLAB_MOST_CLASSES];
extern uint8_t class_of_granules[SLAB_LARGEST_SLOT / SLAB_GRANULE];

/* Every slot size will be a multiple of `alignment`, a power of two up to the page size. */
void slabs_init(size_t alignment);

static inline SizeClass *size_class_for(size_t size)
{
    return &size_classes[class_of_granules[size / SLAB_GRANULE]];
}

/* Lists a new slab. NULL if the system has no memory. */
Span *slab_create(SizeClass *class);

/* After a free that has made room in a full slab, or has emptied one. */
void slab_relist(Span *slab);

/* What no block has, in all slabs. O(slabs with room). */
typedef struct {
    size_t slots, slot_bytes;
    size_t tail_bytes; /* After the last slots. */
} SlabRoom;
SlabRoom slabs_room(void);

/* Whether a slab's counts, its list of free slots and its place in its class agree. */
bool slab_is_valid(const Span *slab);

/* The slot is cleared, because a stale pointer in it would hide a leak. */
static inline bool slab_allocate(SizeClass *class, Block *block)
{
    Span *span = class->with_room;

    if (UNLIKELY(!span) && !(span = slab_create(class)))
        return false;
    unsigned index = span->slab.first_free;
    Slot *slot = &span->slab.slots[index];
    span->slab.first_free =
        index == span->slab.untouched ? ++span->slab.untouched : slot->size_or_next;
    if (UNLIKELY(++span->slab.used == span->slab.capacity))
        span_list_remove(&class->with_room, span);
    *slot = (Slot){block->owner.site, block->owner.thread, (uint16_t)block->size};

    block->start = span->start + (size_t)index * class->slot_bytes;
    block->padding = class->slot_bytes - block->size;
    zero_granules(block->start, class->slot_bytes);
    return true;
}

static inline unsigned slab_index_at(const Span *span, Addr address)
{
    return (unsigned)((ULong)(unsigned)(address - span->start) * span->slab.reciprocal >> 32);
}

/* The record of the live slot that holds an address in a slab, or NULL. */
static inline Slot *slab_slot_at(const Span *span, Addr address, Block *block)
{
    unsigned index = slab_index_at(span, address);
    Slot *slot = &span->slab.slots[index];

    if (UNLIKELY(index >= span->slab.untouched || !slot->site))
        return NULL;
    block->start = span->start + (size_t)index * span->slab.slot_bytes;
    block->size = slot->size_or_next;
    block->padding = span->slab.slot_bytes - block->size;
    block->owner = (Owner){slot->site, slot->thread};
    block->foreign_number = 0;
    return slot;
}

static inline void slab_free(Span *span, Slot *slot)
{
    bool was_full = span->slab.used-- == span->slab.capacity;

    *slot = (Slot){.size_or_next = span->slab.first_free};
    span->slab.first_free = (uint16_t)(slot - span->slab.slots);
    if (UNLIKELY(was_full || (span->slab.used == 0 && (span->next || span->previous))))
        slab_relist(span);
}
