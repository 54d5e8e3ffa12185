/* What record/process/process.h asks about calls and about the memory of watched allocators. */
#include "record/heap/mappings.h"
#include "record/process/process.h"
#include "valgrind/code/functions.h"
#include "valgrind/code/loaded.h"
#include "valgrind/stacks/threads.h"
#include "valgrind/watch/landmarks.h"
#include "valgrind/watch/watchlist.h"

void process_describe_call(Call *call)
{
    CallKey key = call->key;

    call->address = key.return_address ? arch_call_address(key.return_address) : 0;
    call->object = object_at(call->address);
    call->target_object = object_at(key.target);
    /* An allocator that is watched by its offset has no name, but is no unnamed tail call. */
    call->has_unnamed_callee =
        call->target_object && !function_at(key.target).name && !watchlist_find(key.target);
    landmarks_mark_call(call);
}

/* A static array is known by its symbol, and other memory by its mapping. */
bool process_memory_around(Addr start, size_t size, AddressRange *around)
{
    const Mapping *mapping = mapping_at(start);
    Addr global = global_holding(start);

    if (global) {
        *around = (AddressRange){global, start + size - 1};
        return true;
    }
    if (!mapping || mapping->context == CONTEXT_START_UP ||
        VG_(DebugInfo_sect_kind)(NULL, start) != Vg_SectUnknown)
        return false;
    *around = (AddressRange){mapping->range.first, range_last(&mapping->range)};
    return !threads_have_stack_in(around->first, around->last);
}
