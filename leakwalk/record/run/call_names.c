#include "record/run/call_names.h"

#include "core/blame/symbols.h"
#include "record/run/state.h"

static void name_caller(Call *call)
{
    if (call->named)
        return;

    const SourceFrame *shown = array_last(symbols_of_place(call->object, call->address, false));
    const char *symbol = run_state.recorder->code.symbol_of(call);

    call->symbol = symbol == shown->function ? NULL : symbol;
}

void call_names_fill_allocator(ContextId site)
{
    if (context_is_root(site))
        return;
    Call *call = call_by_id(context_by_id(site)->call);

    call->allocator = call->allocator ?: run_state.recorder->allocator_of(site);
}

static void name_allocators(const Array *usage)
{
    for (size_t i = 0; i < array_size(usage); i++)
        call_names_fill_allocator(ARRAY_AT(Share, usage, i)->context);
}

void call_names_fill(const Profile *profile)
{
    while (run_state.file.named_calls < profile->calls.end)
        name_caller(call_by_id(run_state.file.named_calls++));
    name_allocators(profile->measures[MEASURE_TOTAL]);
    /* The leak check also counts pools' chunks. */
    for (unsigned kind = 0; kind < MEMCHECK_KINDS; kind++)
        name_allocators(profile->measures[MEASURE_FIRST_KIND + kind]);
}
