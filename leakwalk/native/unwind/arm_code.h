/* Decodes ARM and Thumb-2 instructions, as far as they bear on a function's frame. */
#pragma once

#include "core/base/types.h"

/* `last` is the four bytes before the return address, which has its Thumb bit. */
static inline bool arm_ends_in_call(uint32_t last, uint32_t return_address)
{
    if (return_address & 1)
        return (last & 0xc000f800) == 0xc000f000 || (last >> 16 & 0xff87) == 0x4780;
    return return_address % 4 == 0 && ((last & 0x0f000000) == 0x0b000000 || last >> 25 == 0x7d ||
                                       (last & 0x0ffffff0) == 0x012fff30);
}
