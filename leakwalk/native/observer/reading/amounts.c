#include "native/observer/reading/amounts.h"

#include <sched.h>

#include "core/blame/rules.h"
#include "core/options/options.h"
#include "native/observer/reading/counters_file.h"
#include "native/shared/cell_layout.h"
#include "record/heap/heap.h"
#include "record/heap/recording.h"

enum { MOST_SITES = 1 << CELL_SITE_BITS, MOST_THREADS = 1 << 18 };

typedef struct {
    SiteId ours;
    ULong sampled_bytes, sampled_blocks;
    ULong highest_bytes, highest_blocks;
} SiteLink;

bool amounts_hold_history;

static struct {
    Table links;                  /* Of SiteLink, by the library's site. */
    Array *site_chunks, *threads; /* Of offsets. */
    bool is_at_present;           /* And so not as the latest sample left it. */
    ULong activity, library_changes;
    Totals highest; /* Of all our readings of the present. */
    ULong highest_time, highest_births;
} copy;

/* Rules need names, so they are applied as the files are written. */
static SiteVerdict judge_site(ContextId context, Addr *allocator)
{
    (void)context, (void)allocator;
    return SITE_IS_COUNTED;
}

void amounts_init(void)
{
    copy.site_chunks = NEW_ARRAY(ULong);
    copy.threads = NEW_ARRAY(ULong);
    contexts_end();
    recording.clock.unit = options.time_unit;
    heap_init(&recording.clock, options.heap_admin, judge_site);
    timeline_start(&recording.timeline, &heap_ledger,
                   (TimelineOptions){options.most_snapshots, options.detailed_frequency,
                                     .keeps_every_usage =
                                         options.profile_file || rules_exist(RULE_IGNORE_FN)});
}

/* No process has more, and the sum of so many cannot overflow. Below 0, a block's death has been
 * counted before its birth. */
static ULong amount(Long claimed)
{
    return MIN(MAX(claimed, 0), 1LL << 56);
}

/* Takes from what is left of a total that all sites share. */
static ULong share_of(ULong *left, Long claimed)
{
    ULong taken = MIN(amount(claimed), *left);

    *left -= taken;
    return taken;
}

static bool add_offset(Array *offsets, ULong offset, size_t most)
{
    if (array_size(offsets) == most)
        return counters_note_damage("they have too many parts");
    array_add(offsets, &offset);
    return true;
}

bool amounts_add_site_chunk(ULong offset)
{
    return add_offset(copy.site_chunks, offset, MOST_SITES / TABLE_CHUNK_RECORDS);
}

bool amounts_add_thread(ULong offset)
{
    return add_offset(copy.threads, offset, MOST_THREADS);
}

SiteId amounts_site(ULong site)
{
    return site < copy.links.count ? TABLE_AT(SiteLink, copy.links, site)->ours : 0;
}

bool amounts_add_site(ULong site, ContextId context, Addr allocator)
{
    if (!site || site >= array_size(copy.site_chunks) * TABLE_CHUNK_RECORDS || amounts_site(site) ||
        site_of_context(&heap_ledger.sites, context))
        return counters_note_damage("a site is out of place");
    TABLE_REACH(SiteLink, copy.links, site)->ours = site_create(context, allocator);
    return true;
}

static void set_as_sampled(const SiteLink *link)
{
    SiteId id = link->ours;
    Site *site = site_by_id(id);

    ledger_keep_peak(&heap_ledger, site);
    heap_ledger.live.heap -= site->live_bytes;
    site->live_blocks = link->sampled_blocks;
    site->live_bytes = MIN(link->sampled_bytes, amount(INT64_MAX) - heap_ledger.live.heap);
    heap_ledger.live.heap += site->live_bytes;
    heap_ledger.sites.group_may_be_live[id / SITES_IN_GROUP] = true;
}

bool amounts_note_live(ULong site, Long bytes, Long blocks)
{
    if (!amounts_site(site))
        return counters_note_damage("a sample has a site that is not known");

    SiteLink *link = TABLE_AT(SiteLink, copy.links, site);

    link->sampled_bytes = amount(bytes);
    link->sampled_blocks = amount(blocks);
    if (!copy.is_at_present && !amounts_hold_history)
        set_as_sampled(link);
    return true;
}

/* The ledger's own count also takes in what only tallies have. */
static void note_changes(ULong changes)
{
    changes = amount((Long)changes);
    heap_ledger.changes += MAX(changes, copy.library_changes + 1) - copy.library_changes;
    copy.library_changes = MAX(changes, copy.library_changes);
}

void amounts_move_clock(ULong milliseconds)
{
    Clock *clock = &recording.clock;

    clock->milliseconds = MAX(clock->milliseconds, MIN(milliseconds, 1ULL << 40));
    if (clock->unit == TIME_MILLISECONDS)
        clock->base = clock->milliseconds;
}

void amounts_tick(ULong milliseconds)
{
    static ULong changes_seen;

    amounts_move_clock(milliseconds);
    if (amounts_hold_history)
        return;
    if (heap_ledger.changes != changes_seen && clock_now(&recording.clock) >= heap_ledger.due_time)
        heap_ledger.on_due(heap_ledger.listener);
    changes_seen = heap_ledger.changes;
    recording_tick();
}

static void move_clock_of_bytes(ULong time)
{
    if (recording.clock.unit == TIME_BYTES)
        recording.clock.base = MAX(recording.clock.base, amount((Long)time));
}

void amounts_note_sample(Moment moment, Long extra, ULong changes, ULong births)
{
    if (amounts_hold_history) {
        copy.is_at_present = true;
        return;
    }
    for (unsigned site = 0; copy.is_at_present && site < copy.links.count; site++) {
        const SiteLink *link = TABLE_AT(SiteLink, copy.links, site);

        if (link->ours)
            set_as_sampled(link);
    }
    copy.is_at_present = false;
    heap_ledger.live.extra = amount(extra);
    note_changes(changes);
    heap_ledger.births = MAX(heap_ledger.births, amount((Long)births));
    move_clock_of_bytes(moment.time);
    amounts_tick(moment.milliseconds);
}

static ULong present_activity(void)
{
    ULong sum = counters_file.header->ledger.changes << 32;

    for (size_t i = 0; i < array_size(copy.threads); i++) {
        ULong moved = 0;

        counters_read(*ARRAY_AT(ULong, copy.threads, i) + offsetof(ThreadCounts, tallies.moved),
                      &moved, sizeof moved);
        sum += moved;
    }
    return sum;
}

bool amounts_have_changed(void)
{
    return present_activity() != copy.activity;
}

/* The library's ledger as it was read, with nothing checked. */
typedef struct {
    Ledger sums;
    Site *sites;
    ULong extra;
} Reading;

/* A 32-bit thread writes a tally in two halves, so one that changes its sign can be read as 4 GB.
 * A tally is small, and its lower half has it all. */
static Long untorn(Long tallied)
{
    return (intptr_t)tallied;
}

static void add_tallies(Reading *reading, ULong offset)
{
    static Tallies tallies;

    offset += offsetof(ThreadCounts, tallies);
    if (!counters_read(offset, &tallies, offsetof(Tallies, numbers)) || !tallies.count)
        return;

    size_t count = MIN(tallies.count, MOST_TALLIES);

    if (!counters_read(offset + offsetof(Tallies, all), tallies.all, count * sizeof(Tally)))
        return;
    reading->extra += untorn(tallies.extra);
    for (const Tally *tally = tallies.all; tally < tallies.all + count; tally++) {
        if (!amounts_site(tally->site))
            continue;

        Site *site = &reading->sites[tally->site];

        ledger_keep_peak(&reading->sums, site);
        site->live_bytes += untorn(tally->bytes);
        site->live_blocks += untorn(tally->blocks);
        tally_add_totals(tally, site);
    }
}

/* False if tallies have moved meanwhile, and so may have been missed or counted twice. */
static bool read_once(Reading *reading)
{
    volatile CountersHeader *header = counters_file.header;
    uint32_t folds = __atomic_load_n(&header->folds, __ATOMIC_ACQUIRE);

    memcpy(&reading->sums, (const void *)&header->ledger, offsetof(Ledger, resource));
    reading->extra = reading->sums.live.extra;
    for (unsigned first = 0; first < copy.links.count; first += TABLE_CHUNK_RECORDS)
        counters_read(*ARRAY_AT(ULong, copy.site_chunks, first / TABLE_CHUNK_RECORDS),
                      reading->sites + first,
                      MIN(copy.links.count - first, TABLE_CHUNK_RECORDS) * sizeof(Site));
    for (size_t i = 0; i < array_size(copy.threads); i++)
        add_tallies(reading, *ARRAY_AT(ULong, copy.threads, i));
    return folds % 2 == 0 && folds == __atomic_load_n(&header->folds, __ATOMIC_ACQUIRE);
}

static void take_sites(Reading *reading)
{
    ULong left[6];

    for (unsigned i = 0; i < COUNT_OF(left); i++)
        left[i] = amount(INT64_MAX);
    heap_ledger.live.heap = heap_ledger.peak.heap = 0;
    for (unsigned number = 0; number < copy.links.count; number++) {
        SiteId id = amounts_site(number);
        Site *read = &reading->sites[number];

        if (!id)
            continue;

        Site *site = site_by_id(id);

        ledger_keep_peak(&reading->sums, read);
        heap_ledger.live.heap += site->live_bytes = share_of(&left[0], (Long)read->live_bytes);
        heap_ledger.peak.heap += site->peak_bytes = share_of(&left[1], (Long)read->peak_bytes);
        site->live_blocks = amount((int)read->live_blocks);
        site->peak_blocks = amount((int)read->peak_blocks);
        site->total_bytes = share_of(&left[2], (Long)read->total_bytes);
        site->total_blocks = share_of(&left[3], (Long)read->total_blocks);
        site->temporary_bytes = share_of(&left[4], (Long)read->temporary_bytes);
        site->temporary_blocks = share_of(&left[5], (Long)read->temporary_blocks);
        heap_ledger.sites.group_may_be_live[id / SITES_IN_GROUP] = true;
    }
    heap_ledger.births = MAX(heap_ledger.births, amount(INT64_MAX) - left[3]);
}

static void note_present_as_highest(void)
{
    copy.highest = heap_ledger.live;
    copy.highest_time = clock_now(heap_ledger.clock);
    copy.highest_births = heap_ledger.births;
    for (unsigned number = 0; number < copy.links.count; number++) {
        SiteLink *link = TABLE_AT(SiteLink, copy.links, number);

        if (link->ours) {
            link->highest_bytes = site_by_id(link->ours)->live_bytes;
            link->highest_blocks = site_by_id(link->ours)->live_blocks;
        }
    }
}

/* The library's peak lacks what only tallies had, so one of our readings can be higher. */
static void take_peak(const Reading *reading)
{
    Ledger *ledger = &heap_ledger;

    ledger->peak.extra = amount((Long)reading->sums.peak.extra);
    ledger->peak_time = MIN(reading->sums.peak_time, clock_now(ledger->clock));
    ledger->births_at_peak = MIN(reading->sums.births_at_peak, ledger->births);
    if (totals_sum(ledger->live) > totals_sum(copy.highest))
        note_present_as_highest();

    bool is_ours = totals_sum(copy.highest) > totals_sum(ledger->peak);

    if (is_ours) {
        ledger->peak = copy.highest;
        ledger->peak_time = copy.highest_time;
        ledger->births_at_peak = copy.highest_births;
    }
    ledger->peak_sum = totals_sum(ledger->peak);
    for (unsigned number = 0; number < copy.links.count; number++) {
        const SiteLink *link = TABLE_AT(SiteLink, copy.links, number);
        Site *site = site_by_id(link->ours);

        site->peak_stamp = ledger->peak_sum;
        if (is_ours) {
            site->peak_bytes = link->highest_bytes;
            site->peak_blocks = link->highest_blocks;
        }
    }
}

void amounts_read_present(void)
{
    enum { TRIES = 4 };
    Reading reading = {.sites = NEW_ZEROED(Site, copy.links.count + 1)};
    ULong activity = present_activity();

    for (unsigned i = 0; !read_once(&reading) && i < TRIES; i++)
        sched_yield();
    if (!counters_file.damage) {
        take_sites(&reading);
        heap_ledger.live.extra = amount((Long)reading.extra);
        move_clock_of_bytes(counters_file.header->clock.base);
        take_peak(&reading);
        if (activity != copy.activity)
            note_changes(reading.sums.changes);
        copy.is_at_present = true;
    } else if (totals_sum(heap_ledger.live) > heap_ledger.peak_sum) {
        heap_ledger.peak = heap_ledger.live; /* As the last sound sample left it. */
        heap_ledger.peak_sum = totals_sum(heap_ledger.live);
        heap_ledger.peak_time = clock_now(heap_ledger.clock);
    }
    copy.activity = activity;
    platform_release(reading.sites);
}

Array *amounts_thread_statuses(void)
{
    Array *statuses = NEW_ARRAY(ThreadStatus);
    ThreadStatus status;

    for (size_t i = 0; i < array_size(copy.threads); i++) {
        if (counters_read(*ARRAY_AT(ULong, copy.threads, i), &status, sizeof status))
            array_add(statuses, &status);
    }
    return statuses;
}
