#include "record/heap/teardown_work.h"

#include "core/blame/interpreters.h"
#include "core/blame/thresholds.h"
#include "record/ledger/usage.h"

static History before_cancelling, before_shutdown[RESOURCES];

static void keep_copy(History *copy, const History *history)
{
    History earlier = *copy;

    *copy = *history;
    for (unsigned i = 0; i < copy->count; i++)
        copy->samples[i].usage = usage_copy_packed(history->samples[i].usage);
    for (unsigned i = 0; i < earlier.count; i++)
        platform_release(earlier.samples[i].usage);
}

void teardown_work_look_for_cancelling(const History *history)
{
    static unsigned next_call;
    bool has_begun = false;

    while (!before_cancelling.count && next_call < all_calls.count)
        has_begun |= interpreter_is_cancelling(call_by_id(next_call++));
    if (!has_begun || !history->count)
        return;
    keep_copy(&before_cancelling, history);
    before_cancelling.resource = RESOURCE_HEAP;
    before_cancelling.work = history->samples[history->count - 1].work;
}

void teardown_work_note_shutdown(const History *history)
{
    keep_copy(&before_shutdown[history->resource], history);
}

/* A parent's id is below its child's. */
static ULong births_in_cancelling(const Ledger *ledger)
{
    bool *is_within = NEW_ZEROED(bool, contexts_end());
    Array *total = usage_measure(ledger, MEASURE_TOTAL);
    ULong births = 0;

    for (ContextId id = CONTEXT_FIRST_CALL; id < contexts_end(); id++)
        is_within[id] =
            is_within[context_by_id(id)->parent] || interpreter_is_cancelling(context_call(id));
    for (size_t i = 0; i < array_size(total); i++) {
        const Share *share = array_at(total, i);

        births += is_within[share->context] ? share->blocks : 0;
    }
    array_delete(total);
    platform_release(is_within);
    return births;
}

static bool has_only_cancelled(const History *history, const Ledger *ledger)
{
    ULong since = history->work - before_cancelling.work;

    return births_in_cancelling(ledger) >= since - since / 3;
}

/* Whether it has risen again from its lowest, as in a program that outlives its interpreter. */
static bool has_grown_since(const History *history, ULong work)
{
    Long lowest = INT64_MAX;

    for (unsigned i = 0; i < history->count; i++) {
        if (history->samples[i].work <= work)
            continue;

        Array *usage = usage_unpack(history->samples[i].usage);
        Long size = usage_total(usage).bytes;

        array_delete(usage);
        if (size - least_gains[history->resource].steady >= lowest)
            return true;
        lowest = MIN(lowest, size);
    }
    return false;
}

History teardown_work_leave_out(History history, const Ledger *ledger)
{
    const History *earlier = &before_shutdown[history.resource];

    if (earlier->count && earlier->work >= history.work / 2 &&
        !has_grown_since(&history, earlier->work))
        return *earlier;
    if (history.resource == RESOURCE_HEAP && before_cancelling.count &&
        has_only_cancelled(&history, ledger))
        return before_cancelling;
    return history;
}
