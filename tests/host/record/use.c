#include "record/blocks/allocator.h"
#include "record/heap/epochs.h"
#include "record/heap/foreign_ledger.h"
#include "record/scan/scan.h"
#include "record/track/use/use_recorder.h"
#include "support/code.h"
#include "support/heap.h"

enum { HELD = 40 };

/* Each slot has a stack of its own. */
typedef struct {
    Addr start;
    size_t size;
    UseKind kind;
    Epoch epoch; /* Of the latest access, as the next is. */
    ULong time;
    Share freed[USE_KINDS];
} Model;

static Model models[HELD];
static Epoch epoch;
static Clock clock_of_run;

static void start(void)
{
    heap_start();
    use_recorder_start(&clock_of_run);
}

static void touch(Model *model, UseKind kind)
{
    model->kind = MAX(model->kind, kind);
    model->epoch = epoch;
    model->time = clock_of_run.base;
}

static void change(Model *model, unsigned number)
{
    if (!model->start) {
        model->size = 1 + random_bits(16);
        model->start = heap_malloc(model->size, numbered_stack(number));
        touch(model, model->kind = USE_NEVER_TOUCHED);
    } else if (one_in(4)) {
        observers_note_free(model->start);
        heap_free(model->start, CONTEXT_UNKNOWN);
        model->freed[model->kind].bytes += (Long)model->size;
        model->start = 0;
    } else {
        bool writes = one_in(2);

        use_recorder_note(model->start + random_below(model->size), 1, writes);
        touch(model, writes ? USE_NEVER_READ : USE_BUSY);
    }
}

/* A block whose latest access is near the middle of the run may count as busy. */
static void expect_note(const Graph *graph, const Model *model)
{
    NodeId block = graph_block_at(graph, model->start);
    BlockUse use = block_use_unpack(graph_note(graph, block, block)->amount);

    EXPECT_EQUAL(use.epoch, model->epoch);
    if (model->kind != USE_BUSY || model->time >= clock_of_run.base / 2)
        EXPECT_EQUAL(use.kind, model->kind);
    else if (model->time < clock_of_run.base * 4 / 10)
        EXPECT_EQUAL(use.kind, USE_IDLE);
}

static void expect_models(void)
{
    g_auto(Arena) arena = {0};
    const Graph *graph = scan_into_graph(own_process_scan, &arena, (ScanOptions){0});
    UseProfile use = use_recorder_profile();

    for (unsigned number = 0; number < HELD; number++) {
        Long freed[USE_KINDS] = {0};

        if (models[number].start)
            expect_note(graph, &models[number]);
        for (size_t i = 0; i < array_size(use.groups); i++) {
            const UseGroup *group = ARRAY_AT(UseGroup, use.groups, i);

            if (group->share.context == numbered_stack(number) && group->fate != FATE_LIVE)
                freed[group->kind == USE_IDLE ? USE_BUSY : group->kind] += group->share.bytes;
        }
        for (unsigned kind = 0; kind < USE_KINDS; kind++)
            EXPECT_EQUAL(freed[kind], models[number].freed[kind].bytes);
    }
    use_profile_destroy(&use);
}

TEST(use_agrees_with_a_log_of_every_access)
{
    enum { STEPS = 4000 };

    start();
    for (unsigned step = 1; step <= STEPS; step++) {
        unsigned number = random_below(HELD - step * (HELD - 1) / STEPS); /* More and more rest. */

        change(&models[number], number);
        clock_of_run.base += 100;
        use_recorder_tick();
        if (one_in(20))
            epoch = epoch_begin();
        if (step % 500 == 0)
            expect_models();
    }
}

static UseKind kind_of_line(ContextId context)
{
    UseProfile use = use_recorder_profile();
    unsigned kind = USE_KINDS;

    for (size_t i = 0; i < array_size(use.groups); i++) {
        if (ARRAY_AT(UseGroup, use.groups, i)->share.context == context)
            kind = ARRAY_AT(UseGroup, use.groups, i)->kind;
    }
    use_profile_destroy(&use);
    return kind;
}

TEST(a_birth_keeps_the_accesses_of_a_block_in_the_same_granule)
{
    ForeignHeap *heap = foreign_heap_create();
    Addr area = process_map(4096, PAGE_DATA);

    start();
    foreign_allocate(heap, (ForeignBlock){area + 11, 2, .site = site_for(STACK("middle"), 0)});
    use_recorder_note(area + 11, 1, false);
    foreign_allocate(heap, (ForeignBlock){area, 11, .site = site_for(STACK("before"), 0)});
    foreign_allocate(heap, (ForeignBlock){area + 13, 20, .site = site_for(STACK("after"), 0)});
    EXPECT_EQUAL(kind_of_line(STACK("middle")), USE_BUSY);
}

static void pass_time(ULong time)
{
    clock_of_run.base += time;
    use_recorder_tick();
}

TEST(a_read_while_the_program_ends_counts_as_recent_only_if_ending_is_most_of_the_run)
{
    start();
    Addr block = heap_malloc(10, STACK("kept"));
    pass_time(10);
    pass_time(1000);
    use_recorder_stop_clock();
    pass_time(900);
    use_recorder_note(block, 1, false);
    EXPECT_EQUAL(kind_of_line(STACK("kept")), USE_IDLE);
    pass_time(200);
    EXPECT_EQUAL(kind_of_line(STACK("kept")), USE_BUSY);
}
