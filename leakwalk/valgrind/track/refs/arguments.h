/* Where a function's first arguments can be: in these registers, and then in words of the stack. An
 * outcome has a bit for each. */
#pragma once

#include "valgrind/track/locations.h"

static const Int argument_registers[] = {ARCH_REGPARM_ARGUMENTS};

enum { ARGUMENTS = 12, REGISTER_ARGUMENTS = COUNT_OF(argument_registers) - 1 };

/* At the function's entry. */
static inline Locations argument_locations(UInt arguments)
{
    Locations locations = {0};

    locations.bits[ABOVE_SP] = arguments >> REGISTER_ARGUMENTS << ARCH_CALL_BYTES / sizeof(Addr);
    for (UInt i = 0; i < REGISTER_ARGUMENTS; i++)
        locations.bits[IN_REGISTER] |=
            (arguments >> i & 1) << (argument_registers[i] - ARCH_FIRST_GENERAL) / sizeof(Addr);
    return locations;
}
