#include "record/heap/cancelling.h"

#include "core/blame/interpreters.h"
#include "record/ledger/usage.h"

static History before;

void cancelling_note_history(const History *history)
{
    static unsigned next_call;
    bool has_begun = false;

    while (!before.count && next_call < all_calls.count)
        has_begun |= interpreter_is_cancelling(call_by_id(next_call++));
    if (!has_begun || !history->count)
        return;
    before = *history;
    before.work = history->samples[history->count - 1].work;
    for (unsigned i = 0; i < before.count; i++) {
        Array *usage = usage_unpack(history->samples[i].usage);

        before.samples[i].usage = usage_pack_all(usage, NULL);
        array_delete(usage);
    }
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

History cancelling_leave_out(History history, const Ledger *ledger)
{
    ULong since = history.work - before.work;

    return before.count && births_in_cancelling(ledger) >= since - since / 3 ? before : history;
}
