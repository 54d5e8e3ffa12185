#include "record/track/use/use_shadow.h"

#include "core/base/arena.h"

enum { REGION_GRANULES = 1 << (STAMP_REGION_BITS - STAMP_GRANULE_BITS) };

typedef Addr StampWord __attribute__((may_alias));

Addr stamp_offsets[STAMP_REGIONS];
static Stamp *unread_stamps;

/* Only the pages that are written become resident. */
static Stamp *new_stamps(void)
{
    return platform_map(REGION_GRANULES) ?: NEW_ZEROED(Stamp, REGION_GRANULES);
}

static Stamp *stamps_of(unsigned region)
{
    return (Stamp *)(stamp_offsets[region] + (Addr)region * REGION_GRANULES);
}

static void give_stamps(unsigned region, const Stamp *stamps)
{
    stamp_offsets[region] = (Addr)stamps - (Addr)region * REGION_GRANULES;
}

void stamps_init(void)
{
    unread_stamps = new_stamps();
    for (unsigned region = 0; region < STAMP_REGIONS; region++)
        give_stamps(region, unread_stamps);
}

bool stamps_cover(Addr address)
{
    return stamps_reach(address, 0) && stamps_of(address >> STAMP_REGION_BITS) != unread_stamps;
}

void stamps_provide(Addr start, size_t length)
{
    for (unsigned region = start >> STAMP_REGION_BITS;
         region <= (start + length) >> STAMP_REGION_BITS; region++) {
        if (UNLIKELY(stamps_of(region) == unread_stamps))
            give_stamps(region, new_stamps());
    }
}

/* Granules by number, and the stamps of those that are next and lie in one region. */
typedef struct {
    Addr granule, end_granule;
    Stamp *next, *end;
} Runs;

static inline Runs runs_of(Addr start, size_t length)
{
    Addr first = start >> STAMP_GRANULE_BITS;

    return (Runs){first,
                  .end_granule = length ? ((start + length - 1) >> STAMP_GRANULE_BITS) + 1 : first};
}

static inline bool next_run(Runs *runs)
{
    if (runs->granule >= runs->end_granule)
        return false;
    Addr region = runs->granule / REGION_GRANULES;
    Addr end = MIN(runs->end_granule, (region + 1) * REGION_GRANULES);

    runs->next = (Stamp *)(stamp_offsets[region] + runs->granule);
    runs->end = runs->next + (end - runs->granule);
    runs->granule = end;
    return true;
}

void stamps_note(Addr start, size_t length, Stamp stamp)
{
    if (!stamps_reach(start, length))
        return;
    for (Runs runs = runs_of(start, length); next_run(&runs);) {
        if (!stamps_cover((runs.granule - 1) << STAMP_GRANULE_BITS))
            continue;
        for (Stamp *at = runs.next; at < runs.end; at++)
            *at = (*at & STAMP_READ) | stamp;
    }
}

static inline bool starts_word(const Stamp *at, const Stamp *end)
{
    return IS_WORD_ALIGNED(at) && at + sizeof(StampWord) <= end;
}

/* Writing zeros over zeros would make the stamps of an untouched block resident. */
static inline void clear_run(Stamp *at, const Stamp *end)
{
    while (at < end) {
        if (starts_word(at, end)) {
            if (*(StampWord *)at)
                *(StampWord *)at = 0;
            at += sizeof(StampWord);
        } else {
            *at++ = 0;
        }
    }
}

void stamps_clear(Addr start, size_t length)
{
    for (Runs runs = runs_of(start, length); next_run(&runs);)
        clear_run(runs.next, runs.end);
}

void stamps_clear_all(void)
{
    for (unsigned region = 0; region < STAMP_REGIONS; region++) {
        if (stamps_of(region) != unread_stamps)
            clear_run(stamps_of(region), stamps_of(region) + REGION_GRANULES);
    }
}

Stamp stamps_fold(Addr start, size_t length, Stamp highest)
{
    unsigned folded = 0;

    for (Runs runs = runs_of(start, length); next_run(&runs);) {
        for (const Stamp *at = runs.next; at < runs.end; at++) {
            while (starts_word(at, runs.end - 1) && !*(const StampWord *)at)
                at += sizeof(StampWord);
            folded = ((folded | *at) & STAMP_READ) | MAX(folded & STAMP_NUMBER, *at & STAMP_NUMBER);
            if (folded == highest)
                return highest;
        }
    }
    return folded;
}
