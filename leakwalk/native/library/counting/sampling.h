/* --sample. Points are strewn at random over the bytes that a thread allocates, and a block is
 * recorded if it has one. It then stands for as many blocks as the inverse of that chance, so every
 * sum is an unbiased estimate. */
#pragma once

#include "native/library/counting/threads.h"
#include "record/blocks/block.h"

/* Counts of the recorded blocks by their address, so that most frees look no further. Each is
 * counted in two places. Blocks that are near have their first in one line of the cache. */
extern uint16_t sampling_filter[1 << 16];

static inline uint16_t *sampling_first_counter(Addr start)
{
    return &sampling_filter[(uint16_t)((start >> 8) + (start >> 24))];
}

static inline uint16_t *sampling_second_counter(Addr start)
{
    return &sampling_filter[(uint32_t)(start >> 3) * 0x9e3779b1U >> 16];
}

/* `change` is 1 for a birth, and -1 for a death. */
static inline void sampling_count(Addr start, int change)
{
    __atomic_fetch_add(sampling_first_counter(start), change, __ATOMIC_RELAXED);
    __atomic_fetch_add(sampling_second_counter(start), change, __ATOMIC_RELAXED);
}

bool sampling_reach_point(void);

static inline bool sampling_passes_over(size_t size)
{
    return settings.sample_bytes &&
           (LIKELY((this_thread.until_sample -= (Long)size + 1) > 0) || !sampling_reach_point());
}

/* The usual case of the above, which needs no call. It changes nothing if it gives false. */
static inline bool sampling_surely_passes_over(size_t size)
{
    if (!settings.sample_bytes || this_thread.is_inside ||
        (ULong)this_thread.until_sample <= size + 1ULL)
        return false;
    this_thread.until_sample -= (Long)size + 1;
    return true;
}

static inline bool sampling_rules_out(Addr start)
{
    return settings.sample_bytes &&
           (LIKELY(!__atomic_load_n(sampling_first_counter(start), __ATOMIC_RELAXED)) ||
            !__atomic_load_n(sampling_second_counter(start), __ATOMIC_RELAXED));
}

/* A block's stamp, which decides how its weight is rounded. */
unsigned sampling_draw_stamp(void);

/* What a recorded block stands for. */
typedef struct {
    Long bytes, blocks;
} Weight;

Weight sampling_weight(const Block *block);
