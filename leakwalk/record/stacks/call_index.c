#include "record/stacks/call_index.h"

#include "record/generated/perf_map.h"
#include "record/process/process.h"

typedef struct {
    HashNode node; /* Keyed by the object's id. */
    Array *ids;    /* Of the calls from it and to it. */
} ObjectCalls;

static HashTable current_calls;
static HashTable loaded_objects, unloaded_objects; /* Of ObjectCalls. */

static bool calls_differ(const void *wanted, const void *stored)
{
    return !call_matches(stored, ((const Call *)wanted)->key);
}

static void note_call(const CodeObject *object, const Call *call)
{
    ObjectCalls *calls = HASH_NODE(ObjectCalls, loaded_objects, object->id);

    if (!calls->ids)
        calls->ids = NEW_ARRAY(unsigned);
    array_add(calls->ids, &call->id);
}

const Call *call_intern(CallKey key)
{
    Call wanted = {.node.key = key.return_address + 31 * key.target, .key = key};
    Call *call = hash_find_like(&current_calls, &wanted, calls_differ);

    if (call)
        return call;
    if (key.flags & CALL_NAMED)
        wanted.named = named_code_by_number(wanted.address = key.target);
    else
        process_describe_call(&wanted);
    if ((call = hash_find_like(&current_calls, &wanted, calls_differ)))
        return call; /* Looking its object up has restored it. */
    hash_add(&current_calls, call = call_add(wanted));
    if (call->object)
        note_call(call->object, call);
    else if (call->address && !call->named)
        perf_map_take_call(call);
    if (call->target_object && call->target_object != call->object)
        note_call(call->target_object, call);
    return call;
}

static bool is_unloaded(const CodeObject *object)
{
    return object && object->unloaded;
}

void call_retire(Call *call)
{
    if (!call->retired)
        hash_remove(&current_calls, call);
    call->retired = true;
}

static void move_object(ObjectCalls *calls, HashTable *from, HashTable *to)
{
    hash_remove(from, calls);
    hash_add(to, calls);
    for (size_t i = 0; i < array_size(calls->ids); i++) {
        Call *call = call_by_id(*ARRAY_AT(unsigned, calls->ids, i));
        bool is_gone = is_unloaded(call->object) || is_unloaded(call->target_object);

        if (is_gone) {
            call_retire(call);
        } else if (call->retired && (call->object || !call->address) &&
                   !hash_find_like(&current_calls, call, calls_differ)) {
            call->retired = false;
            hash_add(&current_calls, call);
        }
    }
}

void calls_retire_unloaded(void)
{
    for (unsigned number = loaded_objects.count; number-- > 0;) {
        ObjectCalls *calls = HASH_AT(ObjectCalls, loaded_objects, number);

        if (object_by_id(calls->node.key)->unloaded)
            move_object(calls, &loaded_objects, &unloaded_objects);
    }
}

void calls_restore(const CodeObject *object)
{
    ObjectCalls *calls = hash_find(&unloaded_objects, object->id);

    if (calls)
        move_object(calls, &unloaded_objects, &loaded_objects);
}
