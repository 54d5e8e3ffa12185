/* Births and deaths in the heap's ledger, by every way that leads there. */
#include "support/heap.h"
#include "record/blocks/allocator.h"
#include "record/heap/foreign_ledger.h"
#include "record/heap/mappings.h"
#include "record/heap/recording.h"
#include "record/ledger/usage.h"
#include "support/code.h"

static Share measured(Measure measure, unsigned stack)
{
    g_autoptr(Array) usage = usage_measure(&heap_ledger, measure);

    EXPECT(ledger_is_valid(&heap_ledger));
    return usage_share(usage, numbered_stack(stack));
}

static void declare(ForeignHeap *heap, Addr start, size_t size, unsigned stack, bool is_carved)
{
    foreign_allocate(
        heap, (ForeignBlock){start, size, site_for(numbered_stack(stack), 0), 0, is_carved, 0});
}

TEST(each_measure_counts_its_own_blocks)
{
    heap_start();
    heap_ledger.counts_frees = true;
    Addr early = heap_malloc(100, numbered_stack(1));
    heap_free(heap_malloc(20, numbered_stack(1)), numbered_stack(2));
    heap_malloc(3, numbered_stack(1));
    heap_free(early, numbered_stack(2));
    heap_free(heap_malloc(5000, STACK("ignored")), numbered_stack(2));
    heap_malloc(5000, STACK("chunks"));

    EXPECT_TEXT(text_share(measured(MEASURE_LIVE, 1)), "3 B in 1 block");
    EXPECT_TEXT(text_share(measured(MEASURE_PEAK, 1)), "120 B in 2 blocks");
    EXPECT_TEXT(text_share(measured(MEASURE_TOTAL, 1)), "123 B in 3 blocks");
    EXPECT_TEXT(text_share(measured(MEASURE_TEMPORARY, 1)), "20 B in 1 block");
    EXPECT_TEXT(text_share(measured(MEASURE_FREED, 2)), "120 B in 2 blocks");
    EXPECT_EQUAL(heap_ledger.live.heap, 3);
    EXPECT_EQUAL(heap_ledger.live.extra, HEAP_ALIGNMENT - 3 + HEAP_ADMIN_BYTES);
    site_for(numbered_stack(3), 0x1234);
    EXPECT_EQUAL(heap_allocator_of(numbered_stack(3)), 0x1234);
}

TEST(stacks_never_shrink_below_nothing)
{
    heap_start();
    heap_stack_grew(100);
    heap_stack_shrank(300);
    EXPECT(heap_ledger.live.stacks == 0 && heap_ledger.peak.stacks == 100);
}

TEST(a_carved_chunk_stops_counting_and_takes_its_blocks_with_it)
{
    ForeignHeap *lower = foreign_heap_create();
    ForeignHeap *upper = foreign_heap_create();

    heap_start();
    Addr chunk = heap_malloc(20000, numbered_stack(1));
    declare(lower, chunk, 1000, 2, true);
    declare(lower, chunk + 1000, 500, 2, true);
    declare(upper, chunk + 8, 30, 3, true);
    EXPECT_EQUAL(heap_ledger.live.heap, 500 + 30);
    EXPECT_EQUAL(measured(MEASURE_TEMPORARY, 1).bytes, 0);

    heap_free(chunk, CONTEXT_UNKNOWN);
    EXPECT(heap_ledger.live.heap == 0 && heap_ledger.live.extra == 0);
    EXPECT(!foreign_at_or_below(lower, ~(Addr)0) && !foreign_at_or_below(upper, ~(Addr)0));
    EXPECT_EQUAL(process.stacks_ended.first, chunk);
}

TEST(a_carved_block_replaces_those_that_it_overlaps)
{
    enum { BYTES = 200 };
    ForeignHeap *heap = foreign_heap_create();
    Addr memory = process_map(BYTES, PAGE_DATA);
    int sizes[BYTES]; /* By start, or -1. */

    heap_start();
    memset(sizes, -1, sizeof sizes);
    for (unsigned step = 0; step < 2000; step++) {
        int start = (int)random_below(BYTES);
        int size = (int)random_bits(5);
        Share live = {0};

        if (one_in(3)) {
            EXPECT_EQUAL(foreign_free(heap, memory + start, CONTEXT_UNKNOWN), sizes[start] >= 0);
            sizes[start] = -1;
            continue;
        }
        declare(heap, memory + start, size, 1, true);
        for (int at = 0; at < BYTES; at++) {
            if (at < start + MAX(size, 1) && at + MAX(sizes[at], 1) > start)
                sizes[at] = at == start ? size : -1;
            live.bytes += MAX(sizes[at], 0);
            live.blocks += sizes[at] >= 0;
        }
        EXPECT_TEXT(text_share(measured(MEASURE_LIVE, 1)), text_share(live));
    }
    EXPECT(foreign_is_own_memory(memory, &(Addr){0}));
}

TEST(declared_blocks_nest_and_go_with_their_pool)
{
    ForeignHeap *heap = foreign_heap_create();

    heap_start();
    Addr outer = heap_malloc(1000, numbered_stack(1));
    declare(heap, outer, 500, 2, false);
    declare(heap, -(Addr)8, 9, 2, false); /* It wraps, and is no block. */
    for (Addr pool = 1; pool <= 6; pool++)
        foreign_allocate(heap, (ForeignBlock){outer + 10 * pool, 10, site_for(numbered_stack(3), 0),
                                              1 + pool % 2, false, 0});
    EXPECT_EQUAL(heap_ledger.live.heap, 1000 + 500 + 60);
    foreign_free_pool(heap, 1, CONTEXT_UNKNOWN);
    EXPECT_EQUAL(measured(MEASURE_LIVE, 3).bytes, 30);
}

TEST(released_memory_takes_every_block_that_is_wholly_inside)
{
    ForeignHeap *heap = foreign_heap_create();

    heap_start();
    declare(heap, 990, 20, 1, false);
    declare(heap, 1100, 10, 2, false);
    declare(heap, 1980, 10, 2, false);
    declare(heap, 1990, 20, 1, false);
    heap_release(1000, 1000);
    EXPECT_EQUAL(measured(MEASURE_LIVE, 1).blocks, 2);
    EXPECT_EQUAL(measured(MEASURE_LIVE, 2).blocks, 0);
}

TEST(mappings_agree_with_a_table_of_pages)
{
    enum { PAGES = 40, STACKS = 3 };
    unsigned stack_of[PAGES] = {0};
    size_t page = process.page_bytes;
    Addr base = -(Addr)PAGES * page; /* They reach the top of memory. */

    heap_start();
    mappings_init(true);
    for (unsigned step = 0; step < 1000; step++) {
        unsigned first = random_below(PAGES);
        unsigned count = random_bits(4) % (PAGES - first + 1);
        unsigned stack = random_below(STACKS + 1);
        Long pages[STACKS + 1] = {0};

        if (stack)
            mappings_add(base + first * page, count * page, numbered_stack(stack), stack == 1);
        else
            mappings_remove(base + first * page, count * page);
        for (unsigned i = 0; i < PAGES; i++) {
            const Mapping *mapping = mapping_at(base + i * page + random_below(page));

            stack_of[i] = i - first < count ? stack : stack_of[i];
            pages[stack_of[i]]++;
            EXPECT(stack_of[i] ? mapping->context == numbered_stack(stack_of[i]) : !mapping);
        }
        for (stack = 1; stack <= STACKS; stack++)
            EXPECT_EQUAL(measured(MEASURE_LIVE, stack).blocks, pages[stack]);
        g_autoptr(Array) unexplained = mappings_unexplained();
        EXPECT_EQUAL(usage_total(unexplained).bytes, pages[1] * page);
    }
}

TEST(a_threads_record_is_reused_only_once_its_blocks_are_gone)
{
    heap_start();
    uint16_t first = running_thread_record = thread_record_start(1, 100);
    Addr block = heap_malloc(10, numbered_stack(1));

    thread_by_id(first)->thread = 0;
    running_thread_record = thread_record_start(1, 101);
    EXPECT(running_thread_record != first && thread_by_id(first)->bytes == 10);
    heap_free(block, CONTEXT_UNKNOWN);
    EXPECT_EQUAL(thread_record_start(2, 102), first);
    EXPECT_EQUAL(thread_by_id(first)->serial, 3);

    while (thread_records.count <= UINT16_MAX)
        TABLE_ADD(ThreadRecord, thread_records, (ThreadRecord){.thread = 3});
    EXPECT_EQUAL(thread_record_start(4, 103), 0);
}

TEST(a_profile_has_only_the_parts_that_are_asked_for)
{
    heap_start();
    heap_malloc(10, numbered_stack(1));
    Profile measures = recording_profile(PART_MEASURES);
    Profile snapshots = recording_profile(PART_SNAPSHOTS);

    EXPECT_EQUAL(usage_total(measures.measures[MEASURE_LIVE]).bytes, 10);
    EXPECT(!measures.snapshots && !measures.measures[MEASURE_FREED]);
    EXPECT_EQUAL(((Snapshot *)array_last(snapshots.snapshots))->totals.heap, 10);
    EXPECT(!snapshots.measures[MEASURE_LIVE] && snapshots.contexts.end == contexts_end());
    profile_destroy(&measures);
    profile_destroy(&snapshots);
}
