/* Each block counts as one byte longer than it is, so that one of no bytes has a chance too. libm
 * is not used, since a program that lacks it would get a megabyte more to map and to lock. */
#include "native/library/counting/sampling.h"

#include "native/library/counting/cells.h"

#include <time.h>

uint16_t sampling_filter[1 << 16];

/* 53 bits of Knuth's 64-bit congruential generator. */
static ULong draw(void)
{
    this_thread.random = this_thread.random * 6364136223846793005ULL + 1442695040888963407ULL;
    return this_thread.random >> 11;
}

/* Exponential, by von Neumann's method: the first of a falling run of odd length is the fraction,
 * and each run of even length before it adds one. */
static Long draw_distance(void)
{
    for (unsigned whole = 0;; whole++) {
        ULong first = draw();
        bool is_odd = true;

        for (ULong last = first, next; (next = draw()) < last; last = next)
            is_odd = !is_odd;
        if (is_odd)
            return (Long)((whole + (double)first / 0x1p53) * (double)settings.sample_bytes) + 1;
    }
}

/* 1 - e^-x. The series is used where it is short, and each doubling of x squares e^-x. */
static double chance_of_a_point(double x)
{
    unsigned doublings = 0;

    for (; x > 0x1p-8; doublings++)
        x /= 2;

    double chance = x * (1 - x / 2 * (1 - x / 3 * (1 - x / 4)));

    while (doublings--)
        chance *= 2 - chance;
    return chance;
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
    double size = (double)block->size;
    double blocks = 1 / chance_of_a_point((size + 1) / (double)settings.sample_bytes);
    double rounding = (double)block->foreign_number / (1 << CELL_STAMP_BITS);

    return (Weight){(Long)(blocks * size + rounding), (Long)(blocks + rounding)};
}
