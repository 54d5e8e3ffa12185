/* Each block counts as one byte longer than it is, so that one of no bytes has a chance too. */
#include "native/library/counting/sampling.h"

#include "native/library/counting/cells.h"

#include <errno.h>
#include <math.h>
#include <time.h>

uint16_t sampling_filter[1 << 16];

/* 53 bits of Knuth's 64-bit congruential generator. */
static ULong draw(void)
{
    this_thread.random = this_thread.random * 6364136223846793005ULL + 1442695040888963407ULL;
    return this_thread.random >> 11;
}

static Long draw_distance(void)
{
    return (Long)(-log(((double)draw() + 1) / 0x1p53) * (double)settings.sample_bytes) + 1;
}

/* A thread's first block comes here before any distance has been drawn. */
bool sampling_reach_point(void)
{
    if (!this_thread.random) {
        struct timespec now;

        clock_gettime(CLOCK_MONOTONIC, &now);
        this_thread.random = (Addr)&this_thread + now.tv_nsec * 0x9e3779b97f4a7c15ULL;
        if ((this_thread.until_sample += draw_distance()) > 0)
            return false;
    }
    this_thread.until_sample = draw_distance();
    return true;
}

unsigned sampling_draw_stamp(void)
{
    return (unsigned)(draw() >> (53 - CELL_STAMP_BITS));
}

Weight sampling_weight(const Block *block)
{
    int error = errno;
    double size = (double)block->size;
    double blocks = -1 / expm1(-(size + 1) / (double)settings.sample_bytes);
    double rounding = (double)block->foreign_number / (1 << CELL_STAMP_BITS);

    errno = error;
    return (Weight){(Long)(blocks * size + rounding), (Long)(blocks + rounding)};
}
