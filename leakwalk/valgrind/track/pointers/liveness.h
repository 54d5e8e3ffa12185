/* A *location* is a register or a stack slot. It is *live* at an address if the code from there
 * reads it before writing it. Compilers leave stale copies of pointers everywhere, so only a copy
 * in a live location shows that a function has the pointer.
 *
 * Only superblocks that have been translated are known, so ask after the code has run. */
#pragma once

#include "valgrind/track/tracker.h"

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

void liveness_note_block(const IRSB *block, Instruction last);

/* The live locations at a code address, on any path to the end of its function. Amortised O(1). */
Locations liveness_at(Addr address);
