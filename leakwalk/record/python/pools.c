/* A pool is an aligned run of equal blocks after a header. It gives them out in order, and keeps
 * those that come back in a list. A header that accounts for every block is no accident, so the
 * interpreter's own table of them is not needed. */
#include "record/python/pools.h"

enum { LARGEST_BLOCK = 512 };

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

bool python_pool_at(Process *process, Addr start, PythonPool *pool)
{
    size_t word = process->word_bytes;
    size_t header = 4 * word + sizeof(PoolFields);
    PoolFields fields = {0};
    uint32_t used = process_word(process, start);

    process->read(process, start + 4 * word, &fields, sizeof fields);

    size_t bytes = fields.last > POOL_SMALLEST_BYTES ? POOL_LARGEST_BYTES : POOL_SMALLEST_BYTES;
    size_t size = bytes - fields.last;

    if (size - 1 >= LARGEST_BLOCK || start % bytes || fields.class >= size ||
        (size != (fields.class + 1) * 2 * word && size != (fields.class + 1) * 8) ||
        fields.untouched <= header || fields.untouched > bytes ||
        (fields.untouched - header) % size)
        return false;
    *pool = (PythonPool){bytes, header, size, .count = (fields.untouched - header) / size};
    return used + read_free_list(process, process_word(process, start + word), start + header, size,
                                 pool->count, pool->is_free) ==
           pool->count;
}
