/* Numbers in as few bytes as they need: seven bits to a byte, lowest first, with the top bit set on
 * all but the last. */
#pragma once

#include "core/base/types.h"

enum { VARINT_MOST_BYTES = 10 };

/* Gives where the next one goes. */
static inline uint8_t *varint_put(uint8_t *to, ULong number)
{
    for (; number > 0x7f; number >>= 7)
        *to++ = (uint8_t)(number | 0x80);
    *to = (uint8_t)number;
    return to + 1;
}

/* Moves `next` past it. False if it does not end before `end`, or is too long. */
static inline bool varint_take(const uint8_t **next, const uint8_t *end, ULong *number)
{
    *number = 0;
    for (unsigned shift = 0; *next < end && shift < 64; shift += 7) {
        *number |= (ULong)(**next & 0x7f) << shift;
        if (*(*next)++ < 0x80)
            return shift < 63 || (*next)[-1] <= 1;
    }
    return false;
}

/* Numbers near 0 of either sign become small ones: 0, -1, 1, -2 become 0, 1, 2, 3. */
static inline ULong varint_fold_sign(Long number)
{
    return number < 0 ? ~((ULong)number << 1) : (ULong)number << 1;
}

static inline Long varint_unfold_sign(ULong number)
{
    return (Long)(number & 1 ? ~(number >> 1) : number >> 1);
}
