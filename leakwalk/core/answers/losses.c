#include "core/answers/losses.h"

#include "core/answers/chain_text.h"
#include "core/answers/clues.h"
#include "core/answers/listing.h"
#include "core/answers/loss_stacks.h"
#include "core/blame/labels.h"
#include "core/graph/clue_tally.h"
#include "core/graph/cycles.h"
#include "core/graph/inlining.h"
#include "core/graph/kinds.h"
#include "core/graph/sums.h"

static LossRecord *record_for(LossBook *book, ContextId context, LeakKind kind)
{
    LossRecord *record = HASH_NODE(LossRecord, book->records,
                                   book->number_of_stack(context) * MEMCHECK_KINDS + kind);

    record->kind = kind;
    record->context = record->context ?: context;
    return record;
}

static void fill_from_profile(LossBook *book, const Profile *profile)
{
    for (unsigned i = 0; i < book->records.count; i++) {
        LossRecord *record = HASH_AT(LossRecord, book->records, i);

        record->before = record->now;
        record->now = (Loss){0};
        record->clues = NULL;
    }
    for (LeakKind kind = 0; kind < LEAK_GARBAGE; kind++) {
        const Array *usage = profile->measures[MEASURE_FIRST_KIND + kind];

        for (size_t i = 0; i < array_size(usage); i++) {
            const Share *share = ARRAY_AT(Share, usage, i);
            Loss *loss = &record_for(book, share->context, kind)->now;

            loss->bytes += share->bytes;
            loss->blocks += share->blocks;
        }
    }
    for (size_t i = 0; i < array_size(profile->lost_through); i++) {
        const Share *share = ARRAY_AT(Share, profile->lost_through, i);

        record_for(book, share->context, LEAK_DEFINITE)->now.indirect_bytes += share->bytes;
    }
}

static void fill_records(LossBook *book, const Graph *graph, const Profile *saved)
{
    Profile kinds = {0};

    if (!saved)
        graph_add_leak_kinds(graph, &kinds);
    fill_from_profile(book, saved ?: &kinds);
    profile_destroy(&kinds);
}

typedef struct {
    HashNode node; /* Keyed by the record's address. */
    ClueTally tally;
} RecordClues;

static void find_clues(LossBook *book, const Graph *graph)
{
    RecordClues **by_origin =
        NEW_IN(graph->arena, RecordClues *, graph->origins.count * LEAK_KINDS);
    HashTable by_record = {.arena = graph->arena};

    for (NodeId block = 0; block < graph->block_count; block++) {
        LeakKind kind = graph_leak_kind(graph, block);
        RecordClues **clues = &by_origin[graph->blocks[block].origin * LEAK_KINDS + kind];

        if (kind == LEAK_GARBAGE || graph_origin(graph, block)->is_ignored)
            continue;
        if (!*clues)
            *clues = HASH_NODE(RecordClues, by_record,
                               (uintptr_t)record_for(book, graph_context(graph, block), kind));
        if (!(*clues)->tally.graph)
            (*clues)->tally = clue_tally(graph);
        clue_tally_add_with_cycle(&(*clues)->tally, block);
    }
    for (unsigned i = 0; i < by_record.count; i++) {
        RecordClues *clues = HASH_AT(RecordClues, by_record, i);

        ((LossRecord *)clues->node.key)->clues = clue_tally_finish(&clues->tally, graph->arena);
    }
    arena_free(graph->arena, by_origin);
}

static bool is_selected(const LossRecord *record, LeakCheck options, unsigned kinds)
{
    Loss now = record->now;
    Loss before = record->before;

    if (!options.is_full || !(kinds >> record->kind & 1))
        return false;
    switch (options.changes) {
    case LEAKS_INCREASED:
        return now.bytes > before.bytes || now.indirect_bytes > before.indirect_bytes ||
               now.blocks > before.blocks;
    case LEAKS_CHANGED:
        return memcmp(&now, &before, sizeof now) != 0;
    case LEAKS_NEW:
        return now.blocks && !before.blocks;
    default:
        return now.blocks;
    }
}

static int smallest_first(const void *first, const void *second)
{
    const LossRecord *one = *(LossRecord *const *)first;
    const LossRecord *other = *(LossRecord *const *)second;

    return THREE_WAY(one->now.bytes + one->now.indirect_bytes,
                     other->now.bytes + other->now.indirect_bytes)
               ?: THREE_WAY(one->kind, other->kind) ?: THREE_WAY(one->now.blocks, other->now.blocks) ?: THREE_WAY(one->node.key, other->node.key);
}

static Array *sorted_records(const LossBook *book, LeakCheck options)
{
    Array *records = NEW_ARRAY(LossRecord *);
    unsigned selected = 0;

    for (unsigned i = 0; i < book->records.count; i++) {
        const LossRecord *record = HASH_AT(LossRecord, book->records, i);

        if (record->now.blocks || record->before.blocks)
            array_add(records, &record);
    }
    array_sort(records, smallest_first);
    for (size_t i = array_size(records); i-- > 0;) {
        LossRecord *record = *ARRAY_AT(LossRecord *, records, i);

        record->is_shown =
            is_selected(record, options, options.shown_kinds) && selected++ < options.most_records;
    }
    return records;
}

static void report_records(Output *out, LossBook *book, LeakCheck options)
{
    Array *records = sorted_records(book, options);

    memset(book->totals, 0, sizeof book->totals);
    book->suppressed = (Loss){0};
    for (size_t i = 0; i < array_size(records); i++) {
        LossRecord *record = *ARRAY_AT(LossRecord *, records, i);
        LossReport report = {
            record, i + 1,           array_size(records), options.changes != LEAKS_ANY,
            out,    book->told_clues};

        record->is_suppressed = book->report(&report, record->is_shown && options.prints_records,
                                             is_selected(record, options, options.error_kinds));
        Loss *total = record->is_suppressed ? &book->suppressed : &book->totals[record->kind];
        total->bytes += record->now.bytes;
        total->blocks += record->now.blocks;
    }
    array_delete(records);
}

Array *loss_cycles(LossBook *book, const Graph *graph)
{
    const LossRecord **record_of = NEW_IN(graph->arena, const LossRecord *, graph->origins.count);
    Array *heads = NEW_ARRAY_IN(graph->arena, NodeId);

    for (NodeId block = 0; block < graph->block_count; block++) {
        const LossRecord **record = &record_of[graph->blocks[block].origin];

        if (graph->kind[block] != LEAK_DEFINITE || graph_origin(graph, block)->is_ignored)
            continue;
        *record = *record ?: record_for(book, graph_context(graph, block), LEAK_DEFINITE);
        if ((*record)->is_shown && !(*record)->is_suppressed)
            array_add(heads, &block);
    }
    if (!array_size(heads))
        return NULL;
    Folding chains = folding_start(graph, graph->holder);
    Cycles cycles = cycles_find(&chains);
    return cycles_under(&cycles, heads);
}

/* "1,000", or "1,000 (+12)". */
#define text_change(now, before, shows) (brief_change(now, before, shows).text)
static BriefText brief_change(Long now, Long before, bool shows_change)
{
    if (!shows_change)
        return brief_number(now);
    return brief_format("%s (%s%s)", text_number(now), now < before ? "" : "+",
                        text_number(now - before));
}

void loss_print_headline(Output *out, const LossReport *report)
{
    Loss now = report->record->now;
    Loss before = report->record->before;
    bool changes = report->with_changes;

    print(
        out, "%s",
        text_change(now.bytes + now.indirect_bytes, before.bytes + before.indirect_bytes, changes));
    if (now.indirect_bytes)
        print(out, " (%s direct, %s indirect)", text_change(now.bytes, before.bytes, changes),
              text_change(now.indirect_bytes, before.indirect_bytes, changes));
    print(out, " bytes in %s blocks are %s in loss record %s of %s",
          text_change(now.blocks, before.blocks, changes), leak_kinds[report->record->kind].words,
          text_number(report->number), text_number(report->total));
}

static bool was_told(const Clue *clue, const Array *told)
{
    for (size_t i = 0; i < array_size(told); i++) {
        const Clue *other = ARRAY_AT(Clue, told, i);

        if (other->kind == clue->kind &&
            label_frame(view_frame(clue_view(other))) == label_frame(view_frame(clue_view(clue))))
            return true;
    }
    return false;
}

void loss_print_record(Output *out, const LossReport *report, unsigned frames)
{
    const Array *clues = report->record->clues;
    Array *untold = NEW_ARRAY(Clue);

    for (size_t i = 0; i < array_size(clues); i++) {
        if (!was_told(array_at(clues, i), report->told_clues))
            array_add(untold, array_at(clues, i));
    }
    loss_print_headline(out, report);
    print(out, "\n");
    list_stack(out, loss_stack_view(report->record->context, frames));
    if (array_size(untold) && was_told(array_at(clues, 0), report->told_clues))
        print(out, " Besides what the finding says:\n");
    clues_print(out, untold, " ", frames);
    array_delete(untold);
}

static void print_total(Output *out, const char *words, Loss now, Loss before, bool changes)
{
    print(out, "%18s: %s bytes in %s blocks\n", words,
          text_change(now.bytes, before.bytes, changes),
          text_change(now.blocks, before.blocks, changes));
}

/* The amounts are capped, since a saved graph can be a little older than the totals. */
static void print_explained(Output *out, LossBook *book, const Graph *graph)
{
    Array *usage = graph_explained_usage(graph);
    Loss possible = book->totals[LEAK_POSSIBLE];
    Loss held = {0};

    for (size_t i = 0; i < array_size(usage); i++) {
        const Share *share = ARRAY_AT(Share, usage, i);
        const LossRecord *record = record_for(book, share->context, LEAK_POSSIBLE);

        if (record->now.blocks && !record->is_suppressed) {
            held.bytes = MIN(held.bytes + share->bytes, possible.bytes);
            held.blocks = MIN(held.blocks + share->blocks, possible.blocks);
        }
    }
    array_delete(usage);
    if (held.blocks)
        print(out,
              "Of the possibly lost, %s bytes in %s blocks are surely held, at regular offsets.\n"
              "--leak-check-heuristics=all,offsets counts those as reachable.\n",
              text_number(held.bytes), text_number(held.blocks));
}

void leak_check(Output *out, LossBook *book, const Graph *graph, LeakCheck options)
{
    LossBook before = *book;
    bool changes = options.changes != LEAKS_ANY;

    fill_records(book, graph, options.saved);
    if (options.is_full && graph && graph->notes.count)
        find_clues(book, graph);
    if (book->before_reports)
        book->before_reports(book);
    report_records(out, book, options);
    book->is_stale = false;
    if (book->after_reports)
        book->after_reports(book);
    if (options.prints_cycles)
        cycles_print(out, loss_cycles(book, graph));
    if (!options.prints_summary)
        return;
    print(out, "LEAK SUMMARY:\n");
    for (unsigned kind = MEMCHECK_KINDS; kind-- > 0;)
        print_total(out, leak_kinds[kind].words, book->totals[kind], before.totals[kind], changes);
    print_total(out, "suppressed", book->suppressed, before.suppressed, changes);
    if (graph && book->totals[LEAK_POSSIBLE].blocks)
        print_explained(out, book, graph);
    if (book->suggests_tracking && book->totals[LEAK_DEFINITE].blocks)
        clues_suggest_tracking(out);
}

Xtree loss_tree(const LossBook *book, Arena *arena)
{
    enum { LOST_THROUGH = MEMCHECK_KINDS };
    Xtree xtree = {.measures[LOST_THROUGH] = {"DI", "that definitely lost blocks lead to", NULL},
                   .count = MEMCHECK_KINDS + 1};
    Array *usages[MEMCHECK_KINDS + 1];

    for (LeakKind kind = 0; kind < LEAK_GARBAGE; kind++)
        xtree.measures[kind] = (XtreeMeasure){leak_kinds[kind].event, leak_kinds[kind].words, NULL};
    xtree.measures[LEAK_DEFINITE].meaning = "definitely lost, with what they lead to";
    for (unsigned i = 0; i < xtree.count; i++)
        xtree.measures[i].usage = usages[i] = NEW_ARRAY_IN(arena, Share);
    for (unsigned i = 0; i < book->records.count; i++) {
        const LossRecord *record = HASH_AT(LossRecord, book->records, i);
        Loss loss = record->is_suppressed ? (Loss){0} : record->now;

        usage_add(usages[record->kind], record->context, loss.bytes + loss.indirect_bytes,
                  loss.blocks);
        usage_add(usages[LOST_THROUGH], record->context, loss.indirect_bytes, 0);
    }
    return xtree;
}
