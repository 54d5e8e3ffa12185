/* Stamps: one byte for each 8-byte granule of the memory that blocks lie in. An access leaves a
 * number of the recorder's choice there, and a read sets the top bit too. 0 means no access.
 *
 * The running code writes stamps itself, with no test: memory is cut into regions, and all those
 * that have never held a block share stamps that nobody reads. The caller holds the recorder's
 * lock. */
#pragma once

#include "core/base/types.h"

typedef uint8_t Stamp;
enum { STAMP_READ = 0x80, STAMP_NUMBER = 0x7f };

enum {
    STAMP_GRANULE_BITS = 3,
    STAMP_GRANULE_BYTES = 1 << STAMP_GRANULE_BITS,
    STAMP_REGION_BITS = 24,
    /* An access above these stamps the address that its lower bits give. */
    STAMP_ADDRESS_BITS = sizeof(Addr) == 8 ? 40 : 32,
    STAMP_REGIONS = 1 << (STAMP_ADDRESS_BITS - STAMP_REGION_BITS),
};

/* By region: what to add to a granule's number, for the address of its stamp. */
extern Addr stamp_offsets[STAMP_REGIONS];

void stamps_init(void);

/* Whether all of a range can have stamps of its own. */
static inline bool stamps_reach(Addr start, size_t length)
{
    return ((ULong)start + length) >> STAMP_ADDRESS_BITS == 0;
}

/* Whether an address is in a region that has held a block. */
bool stamps_cover(Addr address);

/* These take the granules that a range has any byte of, and cost O(those). The range of the last
 * two must be within reach. */
void stamps_note(Addr start, size_t length, Stamp stamp);
void stamps_clear(Addr start, size_t length);

/* The highest number, and whether any was read. No stamp can be above `highest`. */
Stamp stamps_fold(Addr start, size_t length, Stamp highest);

/* Gives a range that is within reach stamps of its own. Those that it has stay as they are. */
void stamps_provide(Addr start, size_t length);

void stamps_clear_all(void);
