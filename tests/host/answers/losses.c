#include "core/answers/losses.h"
#include "support/graphs.h"
#include "support/host.h"

static ContextId suppressed;

/* Records tell stacks apart only by their innermost call. */
static uintptr_t number_of_stack(ContextId context)
{
    return context_call(context)->id;
}

static bool log_record(const LossReport *report, bool prints, bool is_error)
{
    if (report->record->context == suppressed)
        return true;
    if (prints)
        print(platform_log(), "%s%s\n", PRINTED(loss_print_headline, report), is_error ? "!" : "");
    return false;
}

static LossBook new_book(void)
{
    return (LossBook){.number_of_stack = number_of_stack, .report = log_record};
}

static Loss loss_of(const Sketch *sketch, const Graph *graph, const LossRecord *record)
{
    const NodeId *tops = graph_chain_tops(graph);
    Loss loss = {0};

    for (NodeId id = 0; id < sketch->block_count; id++) {
        bool is_through = graph->kind[id] == LEAK_INDIRECT && record->kind == LEAK_DEFINITE;
        NodeId charged = is_through ? tops[id] : id;

        if (graph_origin(graph, id)->is_ignored || graph_origin(graph, charged)->is_ignored ||
            graph->kind[charged] != record->kind ||
            context_call(graph_context(graph, charged)) != context_call(record->context))
            continue;
        *(is_through ? &loss.indirect_bytes : &loss.bytes) += (Long)sketch->nodes[id].block.size;
        loss.blocks += !is_through;
    }
    return loss;
}

static void check_records(const Sketch *sketch, Graph *graph)
{
    LossBook book = new_book();
    Long blocks[LEAK_KINDS] = {0};
    Long through = 0;

    leak_check(platform_log(), &book, graph, (LeakCheck){0});
    for (unsigned i = 0; i < book.records.count; i++) {
        const LossRecord *record = HASH_AT(LossRecord, book.records, i);
        Loss wanted = loss_of(sketch, graph, record);

        g_assert_cmpmem(&record->now, sizeof wanted, &wanted, sizeof wanted);
        through += wanted.indirect_bytes;
    }
    for (NodeId id = 0; id < sketch->block_count; id++)
        blocks[graph->kind[id]] += !graph_origin(graph, id)->is_ignored;
    Xtree tree = loss_tree(&book, graph->arena);
    for (unsigned kind = 0; kind < MEMCHECK_KINDS; kind++) {
        EXPECT_EQUAL(book.totals[kind].blocks, blocks[kind]);
        EXPECT_EQUAL(usage_total(tree.measures[kind].usage).blocks, blocks[kind]);
    }
    EXPECT_EQUAL(usage_total(tree.measures[MEMCHECK_KINDS].usage).bytes, through);
    hash_destroy(&book.records);
}

TEST(loss_records_sum_the_blocks_of_their_kind_and_stack)
{
    each_random_graph(check_records);
}

static const char *check(LossBook *book, const char *text, LeakCheck options)
{
    g_auto(Arena) arena = {0};
    Sketch sketch = sketch_of(text);

    options.is_full = options.prints_records = options.prints_cycles = true;
    options.shown_kinds = options.shown_kinds ?: ~0U;
    options.most_records = options.most_records ?: ~0U;
    leak_check(platform_log(), book, sketch_build(&sketch, &arena), options);
    return host_take_log();
}

TEST(a_leak_check_shows_the_largest_records_last)
{
    const char *heap = "1/1000>1 2/24 3/5 4/2000 5/7 g>3~2";
    LossBook book = new_book();

    suppressed = numbered_stack(5);
    EXPECT_TEXT(check(&book, heap,
                      (LeakCheck){.shown_kinds = ~(1U << LEAK_REACHABLE),
                                  .error_kinds = 1 << LEAK_DEFINITE,
                                  .most_records = 2,
                                  .prints_summary = true}),
                "24 bytes in 1 blocks are indirectly lost in loss record 3 of 5\n"
                "1,024 (1,000 direct, 24 indirect) bytes in 1 blocks are definitely lost in loss "
                "record 4 of 5!\n"
                "LEAK SUMMARY:\n"
                "   definitely lost: 1,000 bytes in 1 blocks\n"
                "   indirectly lost: 24 bytes in 1 blocks\n"
                "     possibly lost: 5 bytes in 1 blocks\n"
                "   still reachable: 2,000 bytes in 1 blocks\n"
                "        suppressed: 7 bytes in 1 blocks\n");
    EXPECT_LIKE(check(&book, "1>0", (LeakCheck){0}), "*16 B in 1 block hang on 1 lost cycle of*");
    EXPECT_TEXT(check(&book, "5>0", (LeakCheck){0}), "");
    hash_destroy(&book.records);
}

TEST(a_leak_check_can_show_only_what_has_changed)
{
    LossBook book = new_book();

    check(&book, "1/10 2/20 3/30", (LeakCheck){0});
    EXPECT_TEXT(check(&book, "1/10 2/20 2/1", (LeakCheck){.changes = LEAKS_INCREASED}),
                "21 (+1) bytes in 2 (+1) blocks are definitely lost in loss record 3 of 3\n");
    EXPECT_TEXT(check(&book, "2/20 2/1", (LeakCheck){.changes = LEAKS_CHANGED}),
                "0 (-10) bytes in 0 (-1) blocks are definitely lost in loss record 1 of 2\n");
    hash_destroy(&book.records);
}
