#include "valgrind/watch/landmarks.h"

#include "core/model/pools.h"
#include "valgrind/code/functions.h"

typedef struct {
    HashNode node; /* Keyed by plain address. */
    UInt roles;    /* A bit for each. */
} Landmark;

void (*landmarks_on_teardown)(void);

static HashTable landmarks;
static Bool any_wrapper_has_run, is_shutting_down;

void landmarks_add(Addr entry, HeapRole role)
{
    HASH_NODE(Landmark, landmarks, arch_plain_address(entry))->roles |= 1U << role;
}

void landmarks_unmap(Addr start, SizeT length)
{
    for (UInt number = landmarks.count; number-- > 0;) {
        Landmark *landmark = HASH_AT(Landmark, landmarks, number);

        if (landmark->node.key - start < length) {
            hash_remove(&landmarks, landmark);
            platform_release(landmark);
        }
    }
}

static Bool has_role(Addr entry, HeapRole role)
{
    const Landmark *landmark = hash_find(&landmarks, arch_plain_address(entry));

    return landmark && (landmark->roles >> role & 1);
}

static void enter_shutdown(void)
{
    is_shutting_down = True;
}

static void enter_teardown(void)
{
    if (is_shutting_down)
        landmarks_on_teardown();
    is_shutting_down = False;
}

IRSB *landmarks_instrument(Addr code_address, IRSB *original)
{
    if (!hash_find(&landmarks, arch_plain_address(code_address)))
        return original;
    IRSB *out = ir_copy_start(original);

    any_wrapper_has_run |= has_role(code_address, DOES_WRAP);
    if (has_role(code_address, DOES_SHUT_DOWN))
        IR_CALL(out, NULL, enter_shutdown, NULL);
    if (has_role(code_address, DOES_TEAR_DOWN))
        IR_CALL(out, NULL, enter_teardown, NULL);
    return ir_copy_rest(out, original);
}

void landmarks_mark_call(Call *call)
{
    if (!any_wrapper_has_run)
        return;
    if (has_role(function_at(call->address).entry, DOES_WRAP))
        call->pool_marks |= MARK_MADE_BY_WRAPPER;
    if ((call->key.flags & CALL_LEFT) && has_role(function_at(call->key.target).entry, DOES_WRAP))
        call->pool_marks |= MARK_LEFT_BY_WRAPPER;
}
