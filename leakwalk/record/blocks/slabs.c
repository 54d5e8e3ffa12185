#include "record/blocks/slabs.h"

#include "core/base/arena.h"

SizeClass size_classes[SLAB_MOST_CLASSES];
uint8_t class_of_granules[SLAB_LARGEST_SLOT / SLAB_GRANULE];

static size_t tail_bytes;

/* Eight classes to each doubling keep the padding under an eighth. */
void slabs_init(size_t alignment)
{
    unsigned size = 0;
    unsigned granules = 0;

    for (unsigned class = 0; size < SLAB_LARGEST_SLOT; class ++) {
        unsigned eighth = size ? (1U << (31 - __builtin_clz(size))) / 8 : 0;

        CHECK(class < SLAB_MOST_CLASSES);
        size += MAX(alignment, eighth);
        size_classes[class].slot_bytes = size;
        while (granules * SLAB_GRANULE < size)
            class_of_granules[granules++] = class;
    }
}

/* The least that holds eight slots and wastes under a thirty-second. */
static size_t slab_bytes_for(unsigned slot_bytes)
{
    size_t bytes = ROUND_UP(MAX(8 * slot_bytes, 4 * PAGE_BYTES), PAGE_BYTES);

    while (bytes % slot_bytes > bytes / 32)
        bytes += PAGE_BYTES;
    return bytes;
}

Span *slab_create(SizeClass *class)
{
    Span *span = pages_take(slab_bytes_for(class->slot_bytes), PAGE_BYTES);

    if (!span)
        return NULL;
    span->kind = SPAN_SLAB;
    span->is_plain_slab = true;
    tail_bytes += span->bytes % class->slot_bytes;
    span->slab.slot_bytes = class->slot_bytes;
    span->slab.reciprocal = ~0U / class->slot_bytes + 1;
    span->slab.size_class = class - size_classes;
    span->slab.capacity = span->bytes / class->slot_bytes;
    span->slab.used = span->slab.first_free = span->slab.untouched = 0;
    span->slab.slots = arena_resize(NULL, NULL, span->slab.capacity, sizeof(Slot));
    span_list_add(&class->with_room, span);
    return span;
}

/* A class keeps its last slab even when empty, so that one block coming and going is cheap. */
void slab_relist(Span *slab)
{
    SizeClass *class = &size_classes[slab->slab.size_class];

    if (slab->slab.used) {
        span_list_add(&class->with_room, slab);
        return;
    }
    span_list_remove(&class->with_room, slab);
    platform_release(slab->slab.slots);
    tail_bytes -= slab->bytes % class->slot_bytes;
    pages_give_back(slab);
}

SlabRoom slabs_room(void)
{
    SlabRoom room = {.tail_bytes = tail_bytes};

    for (const SizeClass *class = size_classes; class < size_classes + SLAB_MOST_CLASSES;
         class ++) {
        for (const Span *slab = class->with_room; slab; slab = slab->next) {
            size_t slots = slab->slab.capacity - slab->slab.used;

            room.slots += slots;
            room.slot_bytes += slots * class->slot_bytes;
        }
    }
    return room;
}

bool slab_is_valid(const Span *slab)
{
    const Span *listed = size_classes[slab->slab.size_class].with_room;
    unsigned used = 0;
    unsigned freed = 0;

    for (unsigned index = 0; index < slab->slab.untouched; index++)
        used += slab->slab.slots[index].site != 0;
    for (unsigned index = slab->slab.first_free;
         index < slab->slab.untouched && !slab->slab.slots[index].site &&
         freed <= slab->slab.capacity;
         index = slab->slab.slots[index].size_or_next)
        freed++;
    while (listed && listed != slab)
        listed = listed->next;
    return used == slab->slab.used && used + freed == slab->slab.untouched &&
           (listed != NULL) == (used < slab->slab.capacity);
}
