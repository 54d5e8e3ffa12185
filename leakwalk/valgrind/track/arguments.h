/* Where a function's first arguments can be: in these registers, and then in words of the stack. A
 * set of arguments has a bit for each. */
#pragma once

#include "valgrind/track/locations.h"

static const Int argument_registers[] = {ARCH_REGPARM_ARGUMENTS};

enum { ARGUMENTS = 12, REGISTER_ARGUMENTS = COUNT_OF(argument_registers) - 1 };

/* The bits of so many. Unless the convention has registers, they may be in either place. */
static inline UInt first_argument_bits(UInt count)
{
    static const Int usual[] = {ARCH_ARGUMENTS};
    UInt bits = (1U << count) - 1;

    return usual[0] == ARCH_NO_REGISTER ? bits | bits << REGISTER_ARGUMENTS : bits;
}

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
