/* The ledgers beside the heap's, and what a profile has of them. */
#include "record/heap/marks.h"
#include "record/heap/recording.h"
#include "record/ledger/usage.h"
#include "record/resources/mapped.h"
#include "record/resources/open_descriptors.h"
#include "record/resources/unjoined.h"
#include "record/scan/pinned.h"
#include "support/graphs.h"
#include "support/heap.h"

#define IN_LIBC " in /lib/libc.so.6"
#define IN_LOADER " in /lib/ld-linux.so.3"

enum { PAGE = 4096, STACKS = 3 };

/* A system call that numbered_stack's line has the C library make. */
static ContextId call_for(unsigned stack)
{
    return STACK_UNDER(numbered_stack(stack), "syscall" IN_LIBC, "wrapper" IN_LIBC);
}

static Share live(Resource resource, unsigned stack)
{
    g_autoptr(Array) usage = usage_measure(resource_ledger(resource), MEASURE_LIVE);

    return usage_share(usage, numbered_stack(stack));
}

typedef struct {
    unsigned stack, call; /* The step that mapped it. */
    MappingTraits traits;
} Page;

static void expect_pages(const Page *pages, unsigned count, unsigned stack, bool of_files)
{
    Share counted = live(of_files ? RESOURCE_FILES : RESOURCE_ANONYMOUS, stack);
    Long bytes = 0;
    Long runs = 0;
    Long mappings = 0;

    for (unsigned i = 0, before = 0; i < count; i++) {
        const Page *page = &pages[i];
        bool counts = page->stack == stack && page->traits.is_of_file == of_files &&
                      !page->traits.is_reserved;

        bytes += counts ? PAGE : 0;
        runs += counts && !before;
        mappings += counts && before != page->call;
        before = counts ? page->call : 0;
    }
    EXPECT_EQUAL(counted.bytes, bytes);
    EXPECT(counted.blocks >= runs && counted.blocks <= bytes / PAGE);
    EXPECT(stack == STACKS || counted.blocks == mappings); /* Only that one reserves. */
}

TEST(mapped_bytes_agree_with_a_table_of_pages)
{
    enum { PAGES = 40 };
    Page pages[PAGES] = {0};
    Addr base = -(Addr)PAGES * PAGE; /* They reach the top of memory. */

    heap_start();
    for (unsigned step = 1; step < 1000; step++) {
        unsigned first = random_below(PAGES);
        unsigned count = random_bits(4) % (PAGES - first + 1);
        Page added = {random_below(STACKS + 1), step, {one_in(2), false}};
        bool protects = one_in(4);

        added.traits.is_reserved = added.stack == STACKS && one_in(2);
        if (protects)
            mapped_make_accessible(base + first * PAGE, count * PAGE);
        else if (added.stack)
            mapped_add(base + first * PAGE, count * PAGE, call_for(added.stack), added.traits);
        else
            mapped_remove(base + first * PAGE, count * PAGE);
        for (Page *page = pages + first; page < pages + first + count; page++) {
            page->traits.is_reserved = false;
            *page = protects ? *page : added;
        }
        for (unsigned stack = 1; stack <= STACKS; stack++) {
            expect_pages(pages, PAGES, stack, false);
            expect_pages(pages, PAGES, stack, true);
        }
    }
    EXPECT(ledger_is_valid(resource_ledger(RESOURCE_ANONYMOUS)));
    EXPECT_EQUAL(clock_now(&recording.clock), 0);
}

TEST(stacks_and_the_loaders_own_mappings_are_nobodys)
{
    heap_start();
    mapped_add(PAGE, PAGE, STACK("mmap" IN_LOADER, "start" IN_LOADER), (MappingTraits){0});
    mapped_add(4 * PAGE, 4 * PAGE, call_for(1), (MappingTraits){.is_reserved = true});
    mapped_make_accessible(5 * PAGE, 3 * PAGE);
    mapped_note_stack(7 * PAGE);
    EXPECT_EQUAL(resource_ledger(RESOURCE_ANONYMOUS)->live.heap, 0);

    mapped_add(10 * PAGE, PAGE, call_for(1), (MappingTraits){0});
    mapped_extend(11 * PAGE, PAGE, call_for(2), (MappingTraits){0});
    mapped_note_stack(11 * PAGE);
    EXPECT_TEXT(text_amount(RESOURCE_ANONYMOUS, live(RESOURCE_ANONYMOUS, 2)),
                "8,192 B in 1 mapping");
    EXPECT_EQUAL(live(RESOURCE_ANONYMOUS, 1).blocks, 0);
}

TEST(a_thread_counts_from_its_end_until_it_is_claimed_or_gone)
{
    enum { APART = 1 << 16, ID_OFFSET = 720 };

    heap_start();
    for (Addr thread = APART; thread <= 5 * APART; thread += APART)
        unjoined_note_start(thread + ID_OFFSET, numbered_stack(1));
    unjoined_note_claim(APART);
    for (Addr thread = APART; thread <= 4 * APART; thread += APART)
        unjoined_note_end(thread + ID_OFFSET);
    EXPECT_EQUAL(live(RESOURCE_THREADS, 1).blocks, 3);
    unjoined_note_claim(2 * APART);
    unjoined_note_start(3 * APART + ID_OFFSET, numbered_stack(2));
    EXPECT_EQUAL(live(RESOURCE_THREADS, 1).blocks, 1);
    unjoined_forget(0, ~(Addr)0);
    EXPECT_EQUAL(resource_ledger(RESOURCE_THREADS)->live.heap, 0);
}

static Resident resident_by_the_clock(ULong *rest)
{
    *rest = 0;
    return (Resident){2 * recording.clock.milliseconds, recording.clock.milliseconds};
}

TEST(a_file_keeps_the_marks_the_histories_and_evenly_spread_readings)
{
    enum { OPENED = 3000, MS_APART = 100 };
    ProfileFile file;

    heap_start();
    recording.probes =
        (MemoryProbes){1 << RESOURCE_DESCRIPTORS, .read_resident = resident_by_the_clock};
    for (int number = 0; number < OPENED; number++) {
        recording.clock.milliseconds += MS_APART;
        descriptor_note_open(number, call_for(1));
        if (number == 9)
            mark_set("a mark");
        recording_tick();
    }
    descriptors_note_close(OPENED - 5, ~0U);
    g_autoptr(Array) growth = mark_growth_of(mark_find(NULL), RESOURCE_DESCRIPTORS);
    EXPECT_EQUAL(usage_share(growth, numbered_stack(1)).blocks, OPENED - 5 - 10);

    Profile profile = recording_profile(PART_MEASURES | PART_SNAPSHOTS | PART_SUMMARY);
    g_autoptr(Array) bytes = file_of(profile, NULL);
    EXPECT_TEXT(file_read(bytes, bytes->count, &file), NULL);
    g_autoptr(Array) again = file_of(file.profile, NULL);
    g_assert_cmpmem(again->elements, again->count, bytes->elements, bytes->count);
    profile_destroy(&profile);

    const History *history = &file.profile.histories[RESOURCE_DESCRIPTORS];
    g_autoptr(Array) last = usage_unpack(history->samples[history->count - 1].usage);
    EXPECT_EQUAL(usage_total(last).bytes, OPENED - 5);
    EXPECT(!file.profile.measures[measure_of(RESOURCE_THREADS)]);
    EXPECT_EQUAL(((MarkNote *)array_last(file.profile.marks))->moment.milliseconds, 10 * MS_APART);
    EXPECT(array_size(file.profile.readings) <= 201);
    for (size_t i = 1; i + 1 < array_size(file.profile.readings); i++) {
        const ProcessReading *reading = array_at(file.profile.readings, i);
        ULong now = reading->moment.milliseconds;

        EXPECT(reading[1].moment.milliseconds - now < OPENED * MS_APART / 40);
        EXPECT_EQUAL(reading->resident.bytes, 2 * now);
        EXPECT_EQUAL(reading->amounts[RESOURCE_DESCRIPTORS], now / MS_APART);
    }
}

TEST(each_snapshot_has_the_other_resources_and_each_mark_its_own_snapshot)
{
    enum { ROUNDS = 500, MARKS = 40, SIZE = 16 };
    ProfileFile file;
    unsigned marked = 0;

    /* Each block follows a descriptor, so the heap tells how many were open. */
    heap_start();
    for (int round = 0; round < ROUNDS; round++) {
        descriptor_note_open(round, call_for(1));
        heap_malloc(SIZE, numbered_stack(round % 5));
        EXPECT(round % 7 || mark_set(text_brief("%d", round / 7 % MARKS)));
    }
    descriptors_note_close(0, ~0U);
    recording.clock.base++;

    Profile profile = recording_profile(PART_MEASURES | PART_SNAPSHOTS | PART_SUMMARY);
    g_autoptr(Array) bytes = file_of(profile, NULL);
    EXPECT_TEXT(file_read(bytes, bytes->count, &file), NULL);
    profile_destroy(&profile);

    const Snapshot *last = array_last(file.profile.snapshots);
    for (const Snapshot *one = file.profile.snapshots->elements; one <= last; one++) {
        EXPECT(one->others.are_known);
        EXPECT_EQUAL(one->others.amounts[RESOURCE_DESCRIPTORS],
                     one == last ? 0 : one->totals.heap / SIZE);
        if (!one->mark)
            continue;
        const MarkNote *mark = array_at(file.profile.marks, marked++);
        g_autoptr(Array) usage = usage_unpack(one->usage);
        EXPECT_EQUAL(usage_total(usage).bytes, one->totals.heap);
        EXPECT_EQUAL(one->mark, mark->epoch);
        EXPECT_TEXT(mark->name, text_brief("%llu", one->totals.heap / SIZE / 7 % MARKS));
    }
    EXPECT_EQUAL(marked, MARKS);
    EXPECT(array_size(file.profile.snapshots) - MARKS <= recording.timeline.options.most_snapshots);
}

static size_t all_resident(Addr start, Addr end)
{
    return end - start;
}

TEST(a_gap_is_pinned_whole_or_only_where_it_shares_a_page)
{
    const Addr starts[] = {16 * PAGE, 16 * PAGE + 48, 20 * PAGE + 1000};

    heap_start();
    process.page_bytes = PAGE;
    ForeignHeap *heap = foreign_heap_create();
    for (unsigned i = 0; i < COUNT_OF(starts); i++)
        foreign_add(heap, &(Block){starts[i], 32, .owner.site = site_for(numbered_stack(i), 0)}, 0);
    g_autoptr(Array) whole = pinned_usage((AllocatorMemory){true, all_resident}, &own_process);
    g_autoptr(Array) by_page = pinned_usage((AllocatorMemory){false, all_resident}, &own_process);

    EXPECT_EQUAL(array_size(whole), 1);
    EXPECT_EQUAL(usage_share(whole, numbered_stack(2)).bytes, starts[2] - starts[1] - 32);
    EXPECT_EQUAL(usage_share(by_page, numbered_stack(2)).bytes, PAGE - 48 - 32 + 1000);
}
