#include "record/stacks/call_index.h"

#include "record/process/process.h"

static HashTable current_calls;

static bool calls_differ(const void *wanted, const void *stored)
{
    return !call_matches(stored, ((const Call *)wanted)->key);
}

const Call *call_intern(CallKey key)
{
    Call wanted = {.node.key = key.return_address + 31 * key.target, .key = key};
    Call *call = hash_find_like(&current_calls, &wanted, calls_differ);

    if (!call) {
        process_describe_call(&wanted);
        hash_add(&current_calls, call = call_add(wanted));
    }
    return call;
}

static bool is_unloaded(const CodeObject *object)
{
    return object && object->unloaded;
}

void calls_retire_unloaded(void)
{
    for (unsigned number = current_calls.count; number-- > 0;) {
        Call *call = HASH_AT(Call, current_calls, number);

        if (is_unloaded(call->object) || is_unloaded(call->target_object)) {
            hash_remove(&current_calls, call);
            call->retired = true;
        }
    }
}
