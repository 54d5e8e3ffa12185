#include "valgrind/walks/call_symbols.h"

#include "core/base/text.h"
#include "core/blame/symbols.h"
#include "record/heap/heap.h"
#include "valgrind/code/loaded.h"
#include "valgrind/platform/core_errors.h"

static const HChar *symbol_at(const CodeObject *object, Addr address)
{
    const HChar *name;

    if (!object || !VG_(get_fnname_no_cxx_demangle)(code_of(object)->epoch, address, &name, NULL))
        return NULL;
    return text_intern(name);
}

static void name_caller(Call *call)
{
    const SourceFrame *shown = array_last(symbols_of_place(call->object, call->address, false));
    const HChar *symbol = symbol_at(call->object, call->address);

    call->symbol = symbol == shown->function ? NULL : symbol;
}

static void name_allocator(ContextId site)
{
    Call *call = call_by_id(context_by_id(site)->call);
    Addr allocator = call->allocator ? 0 : heap_allocator_of(site);

    if (allocator)
        call->allocator =
            symbol_at(call->target_object && call->target_object->unloaded ? call->target_object
                                                                           : object_at(allocator),
                      allocator);
}

static void name_allocators(const Array *sites)
{
    for (size_t i = 0; i < array_size(sites); i++) {
        if (!context_is_root(ARRAY_AT(Share, sites, i)->context))
            name_allocator(ARRAY_AT(Share, sites, i)->context);
    }
}

void call_symbols_fill(const Profile *profile)
{
    static unsigned calls_done;

    for (; calls_done < profile->calls.end; calls_done++)
        name_caller(call_by_id(calls_done));
    name_allocators(profile->measures[MEASURE_TOTAL]);
    /* The leak check also counts pools' chunks. */
    for (unsigned kind = 0; kind < MEMCHECK_KINDS; kind++)
        name_allocators(profile->measures[MEASURE_FIRST_KIND + kind]);
}
