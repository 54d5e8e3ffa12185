#include "output/leak_check.h"

#include "output/cycles.h"
#include "output/leak_errors.h"
#include "output/xtree.h"

enum { SUPPRESSED = LEAK_KINDS };

/* Records outlast a check, so that the next can say what has changed. */
static VgHashTable *all_records;
static Loss previous_totals[LEAK_KINDS + 1];

typedef struct {
    const Graph *graph;
    LeakCheck options;
    LossRecord **record_of; /* By site and kind; made when first needed. */
    Loss totals[LEAK_KINDS + 1];
} Check;

/* NULL for garbage. */
static LossRecord *record_for(const Check *check, NodeId block)
{
    SiteId site = check->graph->blocks.at[block].site;
    LeakKind kind = check->graph->kind[block];

    if (kind == LEAK_GARBAGE)
        return NULL;
    LossRecord **record = &check->record_of[site * LEAK_KINDS + kind];
    if (*record)
        return *record;
    /* A stack's number is a multiple of four. */
    UWord key = VG_(get_ECU_from_ExeContext)(leak_errors_stack(site)) + kind;
    *record = HASH_NODE(LossRecord, all_records, key);
    (*record)->kind = kind;
    (*record)->site = (*record)->site ?: site;
    return *record;
}

static void fill_records(const Check *check)
{
    const Graph *graph = check->graph;
    NodeId *top = NULL;
    LossRecord *record;

    VG_(HT_ResetIter)(all_records);
    while ((record = VG_(HT_Next)(all_records))) {
        record->before = record->now;
        record->now = (Loss){0};
    }
    for (NodeId block = 0; block < graph->blocks.count; block++) {
        if (!(record = record_for(check, block)))
            continue;
        record->now.bytes += (Long)graph_size(graph, block);
        record->now.blocks++;
        if (record->kind == LEAK_INDIRECT) {
            top = top ?: graph_chain_tops(graph);
            record_for(check, top[block])->now.indirect_bytes += (Long)graph_size(graph, block);
        }
    }
    VG_(free)(top);
}

static Bool is_selected(const LossRecord *record, LeakCheck options)
{
    Loss now = record->now;
    Loss before = record->before;

    if (!options.is_full || !(options.shown_kinds >> record->kind & 1))
        return False;
    if (options.changes == LEAKS_CHANGED)
        return VG_(memcmp)(&now, &before, sizeof now) != 0;
    return now.blocks > 0 &&
           (options.changes == LEAKS_ANY || now.bytes > before.bytes ||
            now.indirect_bytes > before.indirect_bytes || now.blocks > before.blocks);
}

static Int smallest_first(const void *first, const void *second)
{
    const LossRecord *one = *(LossRecord *const *)first;
    const LossRecord *other = *(LossRecord *const *)second;

    return THREE_WAY(one->now.bytes + one->now.indirect_bytes,
                     other->now.bytes + other->now.indirect_bytes)
               ?: THREE_WAY(one->node.key, other->node.key);
}

static XArray *sorted_records(LeakCheck options)
{
    XArray *records = NEW_ARRAY(LossRecord *);
    LossRecord *record;
    UInt selected = 0;

    VG_(HT_ResetIter)(all_records);
    while ((record = VG_(HT_Next)(all_records))) {
        if (record->now.blocks || record->before.blocks)
            VG_(addToXA)(records, &record);
    }
    array_sort(records, smallest_first);
    for (Word i = array_size(records); i-- > 0;) {
        record = *ARRAY_AT(LossRecord *, records, i);
        record->is_shown = is_selected(record, options) && selected++ < options.most_records;
    }
    return records;
}

static void report_records(Check *check)
{
    LeakCheck options = check->options;
    XArray *records = sorted_records(options);

    for (Word i = 0; i < array_size(records); i++) {
        LossRecord *record = *ARRAY_AT(LossRecord *, records, i);
        LossReport report = {record, i + 1, array_size(records), options.changes != LEAKS_ANY};
        Bool is_error = options.is_full && (options.error_kinds >> record->kind & 1);

        record->is_suppressed = leak_errors_report(report, record->is_shown && !options.xtree_path,
                                                   is_error && record->now.blocks);
        Loss *total = &check->totals[record->is_suppressed ? SUPPRESSED : record->kind];
        total->bytes += record->now.bytes;
        total->blocks += record->now.blocks;
    }
    VG_(deleteXA)(records);
}

static void print_cycles(const Check *check)
{
    XArray *heads = NEW_ARRAY(NodeId);

    for (NodeId block = 0; block < check->graph->blocks.count; block++) {
        const LossRecord *record = record_for(check, block);

        if (record && record->kind == LEAK_DEFINITE && record->is_shown && !record->is_suppressed)
            VG_(addToXA)(heads, &block);
    }
    if (array_size(heads)) {
        Folding chains = folding_start(check->graph, check->graph->holder);

        cycles_print(VG_(umsg), &chains, heads);
        folding_destroy(&chains);
    }
    VG_(deleteXA)(heads);
}

static void print_summary(const Check *check)
{
    static const UInt order[] = {LEAK_DEFINITE, LEAK_INDIRECT, LEAK_POSSIBLE, LEAK_REACHABLE,
                                 SUPPRESSED};
    Bool changes = check->options.changes != LEAKS_ANY;

    VG_(umsg)("LEAK SUMMARY:\n");
    for (UInt i = 0; i < COUNT_OF(order); i++) {
        Loss now = check->totals[order[i]];
        Loss before = previous_totals[order[i]];

        VG_(umsg)("%18s: %'lld%s bytes in %'lld%s blocks\n",
                  order[i] == SUPPRESSED ? "suppressed" : leak_kind_words[order[i]], now.bytes,
                  loss_change(now.bytes, before.bytes, changes), now.blocks,
                  loss_change(now.blocks, before.blocks, changes));
    }
}

static const HChar *write_xtree(const Check *check)
{
    enum { LOST_THROUGH = LEAK_KINDS };
    Xtree xtree = {{{"R", "still reachable", NULL},
                    {"P", "possibly lost", NULL},
                    {"I", "indirectly lost", NULL},
                    {"D", "definitely lost, with what they lead to", NULL},
                    {"DI", "that definitely lost blocks lead to", NULL}},
                   LEAK_KINDS + 1,
                   leak_errors_view};
    const LossRecord *record;

    for (UInt i = 0; i < xtree.count; i++)
        xtree.measures[i].usage = NEW_ARRAY(Share);
    VG_(HT_ResetIter)(all_records);
    while ((record = VG_(HT_Next)(all_records))) {
        ContextId context = site_by_id(record->site)->context;
        Loss loss = record->is_suppressed ? (Loss){0} : record->now;

        usage_add(xtree.measures[record->kind].usage, context, loss.bytes + loss.indirect_bytes,
                  loss.blocks);
        usage_add(xtree.measures[LOST_THROUGH].usage, context, loss.indirect_bytes, 0);
    }
    return xtree_write(check->options.xtree_path, &xtree);
}

const HChar *leak_check(const Graph *graph, LeakCheck options)
{
    Check check = {.graph = graph,
                   .options = options,
                   .record_of = NEW_ZEROED(LossRecord *, (SizeT)all_sites.count * LEAK_KINDS)};

    if (!all_records)
        all_records = VG_(HT_construct)("loss records");
    fill_records(&check);
    report_records(&check);
    if (!VG_(clo_xml) &&!options.xtree_path)
        print_cycles(&check);
    if (options.with_summary)
        print_summary(&check);
    VG_(memcpy)(previous_totals, check.totals, sizeof previous_totals);
    VG_(free)(check.record_of);
    return options.xtree_path ? write_xtree(&check) : NULL;
}
