/* The *use shadow* has a byte for each 8-byte *granule* of the memory that blocks lie in. An access
 * writes a number for the time there, and a read sets the top bit too. 0 means no access.
 *
 * Generated code writes it with no branch: memory is cut into *regions*, and all those that have
 * never held a block share a dummy shadow. The caller holds the recorder's lock. */
#pragma once

#include "core/base/types.h"

typedef uint8_t UseByte;
enum { USE_READ_BIT = 0x80, USE_TICK_MASK = 0x7f };

enum {
    GRANULE_BITS = 3,
    GRANULE_BYTES = 1 << GRANULE_BITS,
    USE_REGION_BITS = 24,
    /* An access at a higher address is put down to its low bits. */
    USE_ADDRESS_BITS = sizeof(Addr) == 8 ? 40 : 32,
    USE_REGIONS = 1 << (USE_ADDRESS_BITS - USE_REGION_BITS),
};

/* By region: what to add to a granule's number, for the address of its byte. */
extern Addr use_shadow_offsets[USE_REGIONS];

void use_shadow_init(void);

/* Whether a range is low enough to have a shadow of its own. */
static inline bool use_shadow_reaches(Addr start, size_t length)
{
    return ((ULong)start + length) >> USE_ADDRESS_BITS == 0;
}

/* These take the granules that a range has any byte of, and cost O(those). The range of the last
 * two must be within reach. */
void use_shadow_note(Addr start, size_t length, UseByte use_byte);
void use_shadow_clear(Addr start, size_t length);

/* The latest time, and whether any was read. It stops early at `highest`, which none can exceed. */
UseByte use_shadow_combine(Addr start, size_t length, UseByte highest);

/* Gives the regions of a range that is within reach a shadow of their own, if they lack one. */
void use_shadow_provide(Addr start, size_t length);

void use_shadow_clear_all(void);
