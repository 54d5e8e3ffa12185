#include "native/counting/stacks.h"

#include "native/code/loaded.h"
#include "native/host/host.h"
#include "record/heap/heap.h"
#include "record/stacks/context_tree.h"

static ContextId cut_context(const Unwinder *stack)
{
    CallKey calls[CONTEXT_CALLS_KEPT];
    unsigned count = 0;

    for (unsigned i = stack->count; i-- > 0 && count < CONTEXT_CALLS_KEPT;) {
        if (!is_own_code(stack->returns[i]))
            calls[count++] = (CallKey){.return_address = stack->returns[i]};
    }
    return context_of_calls(CONTEXT_CUT, calls, count);
}

/* Drops what was known of calls that have changed. Gives their number, without the last, which is
 * our own. */
static inline unsigned catch_up(StackMemory *memory)
{
    Unwinder *stack = &memory->unwinder;
    ContextId root = stack->is_whole ? CONTEXT_ROOT : CONTEXT_CUT;
    unsigned count = MAX(stack->count, 1) - 1;
    unsigned same = root == memory->contexts[0] ? MIN(stack->unchanged, count) : 0;

    memory->hashes[0] = memory->contexts[0] = root;
    memory->last_hash = MIN(memory->last_hash, same);
    memory->last_context = MIN(memory->last_context, same);
    return stack->unchanged = count;
}

ContextId stack_context(StackMemory *memory)
{
    unsigned count = catch_up(memory);
    ContextId context = memory->contexts[memory->last_context];

    while (memory->last_context < count) {
        CallKey call = {.return_address = memory->unwinder.returns[memory->last_context]};

        if (!is_own_code(call.return_address))
            context = context_child(context, call);
        memory->contexts[++memory->last_context] = context;
    }
    return LIKELY(context != CONTEXT_OVERFLOW) ? context : cut_context(&memory->unwinder);
}

/* Each step is one to one in the hash so far, so stacks that differ in one call never meet. */
static inline ULong hash_of_stack(StackMemory *memory)
{
    unsigned count = catch_up(memory);
    ULong hash = memory->hashes[memory->last_hash];

    for (unsigned at = memory->last_hash; at < count; at++) {
        hash = (hash ^ hash >> 32) * 0xd6e8feb86659fd93ULL + memory->unwinder.returns[at];
        memory->hashes[at + 1] = hash;
    }
    memory->last_hash = count;
    return hash;
}

SiteId stack_site(StackMemory *memory, const char *allocator, Addr caller)
{
    ULong hash = hash_of_stack(memory);
    MetStack *met = &memory->met[hash * 0x9e3779b97f4a7c15ULL >> (64 - STACK_MET_BITS)];

    if (UNLIKELY(met->hash != hash || !met->site)) {
        pthread_mutex_lock(&recorder_lock);
        *met = (MetStack){hash, site_for(stack_context(memory), (Addr)allocator)};
        pthread_mutex_unlock(&recorder_lock);
    }
    memo_add(&memory->memo, &memory->unwinder, caller, met->site);
    return met->site;
}

void stack_forget(StackMemory *memory)
{
    memory->last_context = 0;
    memset(memory->met, 0, sizeof memory->met);
    memo_clear(&memory->memo);
}
