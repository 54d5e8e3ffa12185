#include "native/observer/heaps/pymalloc.h"

#include "record/python/objects.h"
#include "record/python/pools.h"

static void look_for_pool(Addr start, void *data)
{
    Heaps *heaps = data;
    PythonPool pool;

    if (!python_pool_at(heaps->process, start, &pool) ||
        heaps_unclaimed_end(heaps, start) - start < pool.bytes)
        return;
    for (size_t i = 0; i < pool.count; i++) {
        if (!pool.is_free[i])
            heaps_add_block(heaps, start + pool.header_bytes + i * pool.block_bytes,
                            pool.block_bytes);
    }
    heaps_claim(heaps, start, start + pool.bytes, SPAN_OF_BLOCKS);
    heaps->overhead += pool.header_bytes;
    heaps->allocators |= FOUND_PYMALLOC;
}

void pymalloc_read(Heaps *heaps)
{
    heaps_each_place(heaps, POOL_SMALLEST_BYTES, look_for_pool, heaps);
    if (heaps->allocators & FOUND_PYMALLOC)
        heaps_sort(heaps);
}

void pymalloc_mark_objects(Heaps *heaps)
{
    PythonTypes *types = NEW(PythonTypes);

    types->process = heaps->process;
    for (size_t i = 0; i < array_size(heaps->blocks); i++) {
        FoundBlock *block = array_at(heaps->blocks, i);

        if (python_object_in(types, &(Block){block->start, .size = block->size}, &(Addr){0}))
            block->use = BLOCK_IS_PYTHONS;
    }
    hash_destroy(&types->all);
    platform_release(types);
}
