/* Stamps: one byte for each 8-byte granule of the memory that blocks lie in. An access leaves a
 * number of the recorder's choice there, and a read sets the top bit too. 0 means no access.
 *
 * The running code writes stamps itself, with no test: memory is cut into regions, and all those
 * that have never held a block share stamps that nobody reads. The caller holds the recorder's
 * lock. */
#pragma once

#include "core/base/types.h"

typedef uint8_t UseByte;
enum { USE_READ_BIT = 0x80, USE_TICK_MASK = 0x7f };

enum {
    GRANULE_BITS = 3,
    GRANULE_BYTES = 1 << GRANULE_BITS,
    USE_REGION_BITS = 24,
    /* An access above these stamps the address that its lower bits give. */
    USE_ADDRESS_BITS = sizeof(Addr) == 8 ? 40 : 32,
    USE_REGIONS = 1 << (USE_ADDRESS_BITS - USE_REGION_BITS),
};

/* By region: what to add to a granule's number, for the address of its stamp. */
extern Addr use_shadow_offsets[USE_REGIONS];

void use_shadow_init(void);

/* Whether all of a range can have stamps of its own. */
static inline bool use_shadow_reaches(Addr start, size_t length)
{
    return ((ULong)start + length) >> USE_ADDRESS_BITS == 0;
}

/* These take the granules that a range has any byte of, and cost O(those). The range of the last
 * two must be within reach. */
void use_shadow_note(Addr start, size_t length, UseByte use_byte);
void use_shadow_clear(Addr start, size_t length);

/* The highest number, and whether any was read. No stamp can be above `highest`. */
UseByte use_shadow_combine(Addr start, size_t length, UseByte highest);

/* Gives a range that is within reach stamps of its own. Those that it has stay as they are. */
void use_shadow_provide(Addr start, size_t length);

void use_shadow_clear_all(void);
