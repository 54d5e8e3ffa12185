#include "stacks/calls.h"

#include "arch/arch.h"
#include "stacks/functions.h"

Table all_calls;
static VgHashTable *current_calls;

static Word compare_calls(const void *wanted, const void *stored)
{
    return !call_matches(stored, ((const Call *)wanted)->key);
}

const Call *call_intern(CallKey key)
{
    Call wanted = {.node.key = key.return_address + 31 * key.target, .key = key};

    if (!current_calls)
        current_calls = VG_(HT_construct)("calls");
    Call *call = VG_(HT_gen_lookup)(current_calls, &wanted, compare_calls);
    if (call)
        return call;

    wanted.id = table_append(&all_calls, sizeof(Call));
    wanted.address = key.return_address ? arch_call_address(key.return_address) : 0;
    wanted.object = object_at(wanted.address);
    wanted.target_object = object_at(key.target);
    wanted.has_unnamed_callee = wanted.target_object && !function_at(key.target).name;
    call = call_by_id(wanted.id);
    *call = wanted;
    VG_(HT_add_node)(current_calls, call);
    return call;
}

static Bool is_unloaded(const CodeObject *object)
{
    return object && object->unloaded;
}

Bool calls_unmap(Addr start, SizeT length)
{
    if (!objects_unmap(start, length))
        return False;
    for (UInt id = 0; id < all_calls.count; id++) {
        Call *call = call_by_id(id);

        if (!call->retired && (is_unloaded(call->object) || is_unloaded(call->target_object))) {
            VG_(HT_gen_remove)(current_calls, call, compare_calls);
            call->retired = True;
        }
    }
    return True;
}
