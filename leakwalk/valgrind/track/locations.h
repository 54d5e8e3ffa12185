/* A *location* is a register or a stack slot. */
#pragma once

#include "valgrind/arch/arch.h"

/* A set of locations: the general registers, and the words near the stack and frame pointers. */
typedef enum { IN_REGISTER, ABOVE_SP, BELOW_FP, ABOVE_ALT_FP, LOCATION_KINDS } LocationKind;
enum { SLOTS_OF_A_KIND = 32 };
typedef struct {
    UInt bits[LOCATION_KINDS];
} Locations;

#define RESULT_BIT (1U << (ARCH_RESULT - ARCH_FIRST_GENERAL) / sizeof(Addr))

static inline Bool locations_overlap(Locations one, Locations other)
{
    UInt common = 0;

    for (LocationKind kind = 0; kind < LOCATION_KINDS; kind++)
        common |= one.bits[kind] & other.bits[kind];
    return common != 0;
}

static inline Bool locations_are_empty(Locations set)
{
    return !(set.bits[IN_REGISTER] | set.bits[ABOVE_SP] | set.bits[BELOW_FP] |
             set.bits[ABOVE_ALT_FP]);
}

/* The bit for a word that lies so many bytes from its kind's register, or 0. */
static inline UInt slot_bit(LocationKind kind, Word offset)
{
    UWord number = offset / (Word)sizeof(Addr) + (kind == BELOW_FP ? SLOTS_OF_A_KIND : 0);

    return number < SLOTS_OF_A_KIND && IS_WORD_ALIGNED(offset) ? 1U << number : 0;
}

/* A byte for each of the first four locations of a set. */
static inline UInt locations_packed(Locations set)
{
    UInt packed = 0;

    for (LocationKind kind = 0; kind < LOCATION_KINDS; kind++) {
        for (UInt left = set.bits[kind]; left && packed < 1U << 24; left &= left - 1)
            packed = packed << 8 | (1 + kind * SLOTS_OF_A_KIND + __builtin_ctz(left));
    }
    return packed;
}

static inline Locations locations_unpacked(UInt packed)
{
    Locations set = {0};

    for (; packed; packed >>= 8)
        set.bits[(packed % 256 - 1) / SLOTS_OF_A_KIND] |= 1U
                                                          << (packed % 256 - 1) % SLOTS_OF_A_KIND;
    return set;
}
