/* Ledgers, and their timelines and histories, against a model that copies all at every peak. */
#include "record/ledger/history_keeper.h"
#include "record/ledger/timeline.h"
#include "record/ledger/usage.h"
#include "support/code.h"
#include "support/host.h"

enum { SITES = 100, ITEMS = 60 };

typedef struct {
    SiteId site; /* 0 if it is not live. */
    size_t bytes, extra;
} Item;

typedef struct {
    Clock clock;
    Ledger ledger;
    Timeline timeline;
    Item items[ITEMS];
    Share model[MEASURE_FIRST_KIND][SITES + 1];
    ULong peak_sum, peak_time, moved;
} Books;

static Books *books_open(TimeUnit unit)
{
    Books *books = LASTING(Books);

    books->clock.unit = unit;
    books->ledger = ledger_start("things", "B", &books->clock);
    for (SiteId id = 1; id <= SITES; id++)
        EXPECT_EQUAL(sites_add(&books->ledger.sites, (Site){.context = numbered_stack(id)}), id);
    return books;
}

static void count(Books *books, Measure measure, Item item, int sign)
{
    books->model[measure][item.site].bytes += sign * (Long)item.bytes;
    books->model[measure][item.site].blocks += sign;
}

static void note_peak(Books *books)
{
    ULong sum = 0;

    for (unsigned i = 0; i < ITEMS; i++)
        sum += books->items[i].bytes + books->items[i].extra;
    if (sum > books->peak_sum) {
        memcpy(books->model[MEASURE_PEAK], books->model[MEASURE_LIVE], sizeof *books->model);
        books->peak_sum = sum;
        books->peak_time = clock_now(&books->clock);
    }
}

/* A birth, a death, or both at once as in realloc. */
static void change(Books *books)
{
    Item *item = &books->items[random_below(ITEMS)];
    Item old = *item;
    Item new = {1 + random_below(SITES), random_bits(8), random_bits(3)};

    *item = new = old.site && !one_in(3) ? (Item){0} : new;
    if (old.site) {
        bool was_temporary = one_in(3);

        ledger_remove(&books->ledger, site_at(&books->ledger.sites, old.site), old.bytes, old.extra,
                      was_temporary);
        ledger_note_free(&books->ledger, numbered_stack(old.site), old.bytes);
        count(books, MEASURE_LIVE, old, -1);
        count(books, MEASURE_TEMPORARY, old, was_temporary);
        count(books, MEASURE_FREED, old, 1);
    }
    if (new.site) {
        ledger_add(&books->ledger, new.site, new.bytes, new.extra);
        count(books, MEASURE_LIVE, new, 1);
        count(books, MEASURE_TOTAL, new, 1);
    }
    ledger_commit(&books->ledger, new.bytes + new.extra, old.bytes + old.extra);
    books->moved += ABS((Long)(new.bytes + new.extra) - (Long)(old.bytes + old.extra));
    note_peak(books);
}

/* Deletes the usage. */
static void expect_usage(const Books *books, Array *usage, Measure measure, bool with_blocks)
{
    for (SiteId id = 1; id <= SITES; id++) {
        Share share = usage_share(usage, site_at(&books->ledger.sites, id)->context);

        EXPECT_EQUAL(share.bytes, books->model[measure][id].bytes);
        EXPECT_EQUAL(share.blocks, with_blocks ? books->model[measure][id].blocks : 0);
    }
    array_delete(usage);
}

static void expect_agreement(Books *books)
{
    g_autofree PackedUsage *live = usage_pack_live(&books->ledger, false);
    g_autofree PackedUsage *peak = usage_pack_peak(&books->ledger, false);

    EXPECT(ledger_is_valid(&books->ledger));
    for (Measure measure = 0; measure < MEASURE_FIRST_KIND; measure++)
        expect_usage(books, usage_measure(&books->ledger, measure), measure, true);
    expect_usage(books, usage_unpack(live), MEASURE_LIVE, false);
    expect_usage(books, usage_unpack(peak), MEASURE_PEAK, false);
    EXPECT_EQUAL(totals_sum(books->ledger.peak), books->peak_sum);
    EXPECT_EQUAL(books->ledger.peak_time, books->peak_time);
}

TEST(two_ledgers_each_have_their_exact_peak)
{
    for (unsigned round = 0; round < 10; round++) {
        Books *both[] = {books_open(TIME_BYTES), books_open(TIME_INSTRUCTIONS)};
        Addr ticks = 0;

        both[1]->clock.ticks = &ticks;
        for (; ticks < 1000; ticks++) {
            Books *books = both[random_below(2)];

            change(books);
            if (one_in(10 + 50 * round)) /* Asking brings the sites up to date, so do it seldom. */
                expect_agreement(books);
        }
        expect_agreement(both[0]);
        expect_agreement(both[1]);
        EXPECT_EQUAL(clock_now(&both[0]->clock), both[0]->moved);
    }
}

TEST(a_damaged_ledger_is_not_valid)
{
    Ledger *ledger = &books_open(TIME_BYTES)->ledger;

    ledger_add(ledger, 1, 100, 0);
    ledger_commit(ledger, 100, 0);
    EXPECT_NOTICED(ledger_is_valid(ledger), site_at(&ledger->sites, 1)->live_bytes, 99);
    EXPECT_NOTICED(ledger_is_valid(ledger), ledger->peak.heap, 99);
    EXPECT_NOTICED(ledger_is_valid(ledger), ledger->sites.group_may_be_live[0], false);
}

/* Gives the longest time between two snapshots. */
static ULong expect_sound_timeline(Books *books)
{
    g_autoptr(Array) snapshots = timeline_snapshots(&books->timeline);
    const Snapshot *last = array_last(snapshots);
    unsigned peaks = 0;
    ULong longest = 0;

    g_assert_cmpuint(array_size(snapshots), <=, books->timeline.options.most_snapshots);
    EXPECT_EQUAL(ARRAY_AT(Snapshot, snapshots, 0)->time, 0);
    for (const Snapshot *one = snapshots->elements; one <= last; one++) {
        g_autoptr(Array) usage = one->usage ? usage_unpack(one->usage) : NULL;

        EXPECT_EQUAL(!usage, one->kind == SNAPSHOT_TOTALS);
        EXPECT(usage ? usage_total(usage).bytes == (Long)one->totals.heap
                     : !books->timeline.options.keeps_every_usage);
        EXPECT(totals_sum(one->totals) <= books->peak_sum);
        EXPECT(one == last || one->time <= one[1].time);
        longest = MAX(longest, one == last ? 0 : one[1].time - one->time);
        if (one->kind == SNAPSHOT_PEAK) {
            expect_usage(books, usage_unpack(one->usage), MEASURE_PEAK, false);
            EXPECT_EQUAL(one->time, books->peak_time);
            peaks++;
        }
    }
    EXPECT_EQUAL(peaks, 1);
    EXPECT_EQUAL(last->time, clock_now(&books->clock));
    expect_usage(books, usage_unpack(last->usage), MEASURE_LIVE, false);
    return longest;
}

TEST(a_timeline_covers_any_run_evenly_with_its_peak_in_place)
{
    for (unsigned round = 0; round < 10; round++) {
        TimelineOptions options = {10 + random_bits(6), 1 + random_bits(4), one_in(2)};
        Books *books = books_open(TIME_MILLISECONDS);

        timeline_start(&books->timeline, &books->ledger, options);
        for (unsigned step = 0; step < 3000; step++) {
            if (step < 3 || one_in(300))
                expect_sound_timeline(books);
            books->clock.base += one_in(3); /* Several changes share a time. */
            change(books);
        }
        g_assert_cmpuint(expect_sound_timeline(books), <=,
                         8 * books->clock.base / options.most_snapshots);
    }
}

TEST(a_stopped_timeline_has_only_its_present_added)
{
    Books *books = books_open(TIME_BYTES);

    timeline_start(&books->timeline, &books->ledger, (TimelineOptions){100, 1, false});
    timeline_stop(&books->timeline);
    for (unsigned step = 0; step < 100; step++)
        change(books);
    EXPECT_EQUAL(books->timeline.count, 1);
    g_autoptr(Array) present = timeline_present(&books->timeline, true);
    expect_usage(books, usage_unpack(ARRAY_AT(Snapshot, present, 0)->usage), MEASURE_LIVE, false);
}

TEST(a_history_covers_the_second_half_of_the_work_and_has_the_peak)
{
    Books *books = books_open(TIME_BYTES);
    HistoryKeeper *keeper = LASTING(HistoryKeeper);
    Ledger *ledger = &books->ledger;

    for (ULong due = 1; ledger->births < 3000;) {
        change(books);
        if (ledger->births >= due)
            history_add(keeper, ledger, ledger->births, 1);
        due = history_next_due(due, ledger->births);

        History history = history_to_now(keeper, ledger, ledger->births, 1);
        Long most = 0;

        for (const Sample *one = history.samples; one < history.samples + history.count; one++) {
            g_autoptr(Array) usage = usage_unpack(one->usage);

            most = MAX(most, usage_total(usage).bytes);
            EXPECT(one == history.samples || one->work - one[-1].work <= one->work / 16 + 1);
        }
        EXPECT(!history.count || history.samples[0].work <= history.work / 2 + 1);
        if (history.count && history.samples[0].work <= ledger->births_at_peak)
            EXPECT(most >= (Long)ledger->peak.heap);
    }
}
