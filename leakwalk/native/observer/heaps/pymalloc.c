/* A pool is an aligned run of equal blocks after a header. It gives them out in order, and keeps
 * those that come back in a list. A header that accounts for every block is no accident, so the
 * interpreter's own table of them is not needed. */
#include "native/observer/heaps/pymalloc.h"

#include "record/python/objects.h"

enum { LARGEST_BLOCK = 512, SMALLEST_BLOCK = 8, LARGE_POOL = 4 * SMALLEST_PAGE };

/* These follow the count of used blocks, the first free one and two links to other pools. */
typedef struct {
    uint32_t arena, class;
    uint32_t untouched, last; /* Offsets of blocks. */
} PoolFields;

/* Gives how many it has, or more than `count` if it is no list of this pool's blocks. */
static size_t read_free_list(Process *process, Addr at, Addr first, size_t size, size_t count,
                             bool *is_free)
{
    size_t length = 0;

    for (; at; at = process_word(process, at), length++) {
        size_t index = (at - first) / size;

        if (index >= count || (at - first) % size || is_free[index])
            return count + 1;
        is_free[index] = true;
    }
    return length;
}

static void look_for_pool(Addr start, void *data)
{
    Heaps *heaps = data;
    Process *process = heaps->process;
    size_t word = process->word_bytes;
    size_t header = 4 * word + sizeof(PoolFields);
    PoolFields fields = {0};
    uint32_t used = process_word(process, start);

    process->read(process, start + 4 * word, &fields, sizeof fields);

    size_t bytes = fields.last > SMALLEST_PAGE ? LARGE_POOL : SMALLEST_PAGE;
    size_t size = bytes - fields.last;

    if (size - 1 >= LARGEST_BLOCK || start % bytes || fields.class >= size ||
        (size != (fields.class + 1) * 2 * word && size != (fields.class + 1) * 8) ||
        fields.untouched <= header || fields.untouched > bytes ||
        (fields.untouched - header) % size || heaps_unclaimed_end(heaps, start) - start < bytes)
        return;

    size_t count = (fields.untouched - header) / size;
    bool is_free[LARGE_POOL / SMALLEST_BLOCK] = {0};
    size_t free_count = read_free_list(process, process_word(process, start + word), start + header,
                                       size, count, is_free);

    if (used + free_count != count)
        return;
    for (size_t i = 0; i < count; i++) {
        if (!is_free[i])
            heaps_add_block(heaps, start + header + i * size, size);
    }
    heaps_claim(heaps, start, start + bytes, SPAN_OF_BLOCKS);
    heaps->overhead += header;
    heaps->allocators |= FOUND_PYMALLOC;
}

void pymalloc_read(Heaps *heaps)
{
    if (!heaps->leaves_pools)
        heaps_each_place(heaps, SMALLEST_PAGE, look_for_pool, heaps);
    if (!(heaps->allocators & FOUND_PYMALLOC))
        return;
    heaps_sort(heaps);

    PythonTypes *types = NEW(PythonTypes);

    types->process = heaps->process;
    for (size_t i = 0; i < array_size(heaps->blocks); i++) {
        FoundBlock *block = array_at(heaps->blocks, i);

        if (block->use == BLOCK_IS_LIVE &&
            python_class_of(types, &(Block){block->start, .size = block->size}))
            block->use = BLOCK_IS_PYTHONS;
    }
    platform_release(types);
}
