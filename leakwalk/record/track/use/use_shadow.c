#include "record/track/use/use_shadow.h"

#include "core/base/arena.h"

enum { REGION_GRANULES = 1 << (USE_REGION_BITS - GRANULE_BITS) };

typedef Addr ShadowWord __attribute__((may_alias));

Addr use_shadow_offsets[USE_REGIONS];
static UseByte *dummy_shadow;

/* Only the pages that are written become resident. */
static UseByte *new_shadow(void)
{
    return platform_map(REGION_GRANULES) ?: NEW_ZEROED(UseByte, REGION_GRANULES);
}

static UseByte *shadow_of(unsigned region)
{
    return (UseByte *)(use_shadow_offsets[region] + (Addr)region * REGION_GRANULES);
}

static void set_shadow(unsigned region, const UseByte *shadow)
{
    use_shadow_offsets[region] = (Addr)shadow - (Addr)region * REGION_GRANULES;
}

void use_shadow_init(void)
{
    dummy_shadow = new_shadow();
    for (unsigned region = 0; region < USE_REGIONS; region++)
        set_shadow(region, dummy_shadow);
}

void use_shadow_provide(Addr start, size_t length)
{
    for (unsigned region = start >> USE_REGION_BITS; region <= (start + length) >> USE_REGION_BITS;
         region++) {
        if (UNLIKELY(shadow_of(region) == dummy_shadow))
            set_shadow(region, new_shadow());
    }
}

/* A range's granules that are still to do. A run, `next` to `end`, is their bytes in one region. */
typedef struct {
    Addr granule, end_granule;
    UseByte *next, *end;
} Runs;

static inline Runs runs_of(Addr start, size_t length)
{
    Addr first = start >> GRANULE_BITS;

    return (Runs){first,
                  .end_granule = length ? ((start + length - 1) >> GRANULE_BITS) + 1 : first};
}

static inline bool next_run(Runs *runs)
{
    if (runs->granule >= runs->end_granule)
        return false;
    Addr region = runs->granule / REGION_GRANULES;
    Addr end = MIN(runs->end_granule, (region + 1) * REGION_GRANULES);

    runs->next = (UseByte *)(use_shadow_offsets[region] + runs->granule);
    runs->end = runs->next + (end - runs->granule);
    runs->granule = end;
    return true;
}

void use_shadow_note(Addr start, size_t length, UseByte use_byte)
{
    if (!use_shadow_reaches(start, length))
        return;
    for (Runs runs = runs_of(start, length); next_run(&runs);) {
        if (shadow_of((runs.granule - 1) / REGION_GRANULES) == dummy_shadow)
            continue;
        for (UseByte *at = runs.next; at < runs.end; at++)
            *at = (*at & USE_READ_BIT) | use_byte;
    }
}

static inline bool starts_word(const UseByte *at, const UseByte *end)
{
    return IS_WORD_ALIGNED(at) && at + sizeof(ShadowWord) <= end;
}

/* Writing zeros over zeros would make the shadow of an untouched block resident. */
static inline void clear_run(UseByte *at, const UseByte *end)
{
    while (at < end) {
        if (starts_word(at, end)) {
            if (*(ShadowWord *)at)
                *(ShadowWord *)at = 0;
            at += sizeof(ShadowWord);
        } else {
            *at++ = 0;
        }
    }
}

void use_shadow_clear(Addr start, size_t length)
{
    for (Runs runs = runs_of(start, length); next_run(&runs);)
        clear_run(runs.next, runs.end);
}

void use_shadow_clear_all(void)
{
    for (unsigned region = 0; region < USE_REGIONS; region++) {
        if (shadow_of(region) != dummy_shadow)
            clear_run(shadow_of(region), shadow_of(region) + REGION_GRANULES);
    }
}

UseByte use_shadow_combine(Addr start, size_t length, UseByte highest)
{
    unsigned combined = 0;

    for (Runs runs = runs_of(start, length); next_run(&runs);) {
        for (const UseByte *at = runs.next; at < runs.end; at++) {
            while (starts_word(at, runs.end - 1) && !*(const ShadowWord *)at)
                at += sizeof(ShadowWord);
            combined = ((combined | *at) & USE_READ_BIT) |
                       MAX(combined & USE_TICK_MASK, *at & USE_TICK_MASK);
            if (combined == highest)
                return highest;
        }
    }
    return combined;
}
