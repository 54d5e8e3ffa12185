#include "native/counting/stacks.h"

#include "native/code/loaded.h"
#include "native/host/host.h"
#include "record/heap/heap.h"
#include "record/stacks/context_tree.h"

static inline Branch *branch_for(StackMemory *memory, ContextId from, Addr return_address)
{
    unsigned mixed = ((unsigned)return_address ^ from << 13) * 0x9e3779b1U;

    return &memory->branches[mixed >> (32 - STACK_BRANCH_BITS)];
}

static inline ContextId child_of(StackMemory *memory, ContextId from, Addr return_address)
{
    Branch *branch = branch_for(memory, from, return_address);

    if (LIKELY(branch->from == from && branch->return_address == return_address))
        return branch->to;
    ContextId to = from;
    if (from != CONTEXT_OVERFLOW && !is_own_code(return_address)) {
        pthread_mutex_lock(&recorder_lock);
        to = context_child(from, (CallKey){.return_address = return_address});
        pthread_mutex_unlock(&recorder_lock);
    }
    *branch = (Branch){return_address, from, to};
    return to;
}

static ContextId cut_context(const Unwinder *stack)
{
    CallKey calls[CONTEXT_CALLS_KEPT];
    unsigned count = 0;

    for (unsigned i = stack->count; i-- > 0 && count < CONTEXT_CALLS_KEPT;) {
        if (!is_own_code(stack->returns[i]))
            calls[count++] = (CallKey){.return_address = stack->returns[i]};
    }
    pthread_mutex_lock(&recorder_lock);
    ContextId context = context_of_calls(CONTEXT_CUT, calls, count);
    pthread_mutex_unlock(&recorder_lock);
    return context;
}

ContextId stack_context(StackMemory *memory)
{
    Unwinder *stack = &memory->unwinder;
    ContextId root = stack->is_whole ? CONTEXT_ROOT : CONTEXT_CUT;
    unsigned count = MAX(stack->count, 1) - 1; /* The last call is our own. */
    unsigned depth = root == memory->contexts[0] ? MIN(memory->known, stack->unchanged) : 0;

    memory->contexts[0] = root;
    memory->known = stack->unchanged = count;
    depth = MIN(depth, count);

    ContextId context = memory->contexts[depth];
    for (; depth < count; depth++)
        context = memory->contexts[depth + 1] = child_of(memory, context, stack->returns[depth]);
    return LIKELY(context != CONTEXT_OVERFLOW) ? context : cut_context(stack);
}

SiteId stack_site(StackMemory *memory, const char *allocator)
{
    ContextId context = stack_context(memory);
    Branch *branch = branch_for(memory, context, 0);

    if (UNLIKELY(branch->from != context || branch->return_address)) {
        pthread_mutex_lock(&recorder_lock);
        *branch = (Branch){0, context, site_for(context, (Addr)allocator)};
        pthread_mutex_unlock(&recorder_lock);
    }
    return branch->to;
}

void stack_forget(StackMemory *memory)
{
    memory->known = 0;
    memset(memory->branches, 0, sizeof memory->branches);
}
