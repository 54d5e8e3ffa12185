#include "record/track/refs/log_lines.h"

#include "record/heap/heap.h"
#include "record/track/hash_keys.h"

/* Shortens a long log: a call that has released as many references as it acquired is innocent. */
static void drop_balanced_calls(Arena *arena, Array *sums)
{
    HashTable subtrees = {.arena = arena};
    size_t kept = 0;

    for (size_t i = 0; i < array_size(sums); i++) {
        const LineSum *line = array_at(sums, i);

        for (const SourceNode *source = line->source; source->caller; source = source->caller)
            HASH_NODE(SumNode, subtrees, (uintptr_t)source)->sum += line->sum;
    }
    for (size_t i = 0; i < array_size(sums); i++) {
        const SourceNode *source = ARRAY_AT(LineSum, sums, i)->source;

        while (source->caller && HASH_NODE(SumNode, subtrees, (uintptr_t)source)->sum)
            source = source->caller;
        if (!source->caller)
            *ARRAY_AT(LineSum, sums, kept++) = *ARRAY_AT(LineSum, sums, i);
    }
    array_truncate(sums, kept);
    hash_destroy(&subtrees);
}

/* One line can have several contexts: the compiler may have copied it, and it may call free. */
static void add_sum(Array *sums, HashTable *numbers, LineSum line)
{
    bool is_new;
    unsigned number = hash_number(numbers, line_key(&line), &is_new);

    if (is_new) {
        array_add(sums, &line);
        return;
    }
    LineSum *known = array_at(sums, number);
    known->sum += line.sum;
    known->order = known->sum > 0 ? MIN(known->order, line.order) : MAX(known->order, line.order);
}

bool log_lines_of(Arena *arena, Requesters *requesters, CounterId counter, RefLog log,
                  LogLines *lines)
{
    ContextId birth = site_by_id(counter_by_id(counter)->site)->context;
    Array *totals = ref_log_sums(log, counter);
    Array *sums = NEW_ARRAY_IN(arena, LineSum);
    HashTable numbers = {.arena = arena};
    bool is_whole = true;
    Long balance = 0;

    for (size_t i = 0; i < array_size(totals); i++) {
        ContextSum total = *ARRAY_AT(ContextSum, totals, i);
        bool is_first = total.context == birth || total.context == CONTEXT_ROOT;
        const SourceNode *source = is_first
                                       ? source_node_of(&requesters->tree, total.context)
                                       : requester_of(requesters, total.context, total.sum > 0);

        is_whole &= total.context != CONTEXT_UNKNOWN;
        balance += total.sum;
        add_sum(sums, &numbers, (LineSum){source, total.context, total.sum, total.order, is_first});
    }
    hash_destroy(&numbers);
    array_delete(totals);
    if (ref_log_is_long(log))
        drop_balanced_calls(arena, sums);
    *lines = (LogLines){NEW_ARRAY_IN(arena, LineSum), NEW_ARRAY_IN(arena, LineSum)};
    for (size_t i = 0; i < array_size(sums); i++) {
        const LineSum *line = array_at(sums, i);

        array_add(line->sum > 0 ? lines->acquires : lines->releases, line);
    }
    array_delete(sums);
    return is_whole && balance >= 0 &&
           MAX(array_size(lines->acquires), array_size(lines->releases)) <= MOST_PAIRED;
}
