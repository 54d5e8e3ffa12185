#include "native/counting/stacks.h"

#include "native/code/loaded.h"
#include "native/host/host.h"
#include "record/heap/heap.h"
#include "record/stacks/context_tree.h"

static inline Step *step_for(StackMemory *memory, ContextId from, Addr return_address)
{
    unsigned mixed = ((unsigned)return_address ^ from << 13) * 0x9e3779b1U;

    return &memory->steps[mixed >> (32 - STACK_STEP_BITS)];
}

static inline ContextId child_of(StackMemory *memory, ContextId from, Addr return_address)
{
    Step *step = step_for(memory, from, return_address);

    if (LIKELY(step->from == from && step->return_address == return_address))
        return step->to;
    ContextId to = from;
    if (from != CONTEXT_OVERFLOW && !is_own_code(return_address)) {
        pthread_mutex_lock(&recorder_lock);
        to = context_child(from, (CallKey){.return_address = return_address});
        pthread_mutex_unlock(&recorder_lock);
    }
    *step = (Step){return_address, from, to};
    return to;
}

static ContextId cut_context(const StackMemory *memory)
{
    CallKey calls[CONTEXT_CALLS_KEPT];
    unsigned count = 0;

    for (unsigned i = 0; i < memory->unwound.count && count < CONTEXT_CALLS_KEPT; i++) {
        if (!is_own_code(memory->returns[i]))
            calls[count++] = (CallKey){.return_address = memory->returns[i]};
    }
    pthread_mutex_lock(&recorder_lock);
    ContextId context = context_of_calls(CONTEXT_CUT, calls, count);
    pthread_mutex_unlock(&recorder_lock);
    return context;
}

ContextId stack_context(StackMemory *memory)
{
    ContextId root = memory->unwound.is_whole ? CONTEXT_ROOT : CONTEXT_CUT;
    unsigned count = memory->unwound.count;
    unsigned shared = root == memory->contexts[0] ? MIN(memory->known, count) : 0;
    unsigned depth = 0;

    while (depth < shared && memory->known_returns[depth] == memory->returns[count - 1 - depth])
        depth++;
    memory->contexts[0] = root;
    memory->known = count;

    ContextId context = memory->contexts[depth];
    for (; depth < count; depth++) {
        Addr return_address = memory->known_returns[depth] = memory->returns[count - 1 - depth];

        context = memory->contexts[depth + 1] = child_of(memory, context, return_address);
    }
    return LIKELY(context != CONTEXT_OVERFLOW) ? context : cut_context(memory);
}

SiteId stack_site(StackMemory *memory, const char *allocator)
{
    ContextId context = stack_context(memory);
    Step *step = step_for(memory, context, 0);

    if (UNLIKELY(step->from != context || step->return_address)) {
        pthread_mutex_lock(&recorder_lock);
        *step = (Step){0, context, site_for(context, (Addr)allocator)};
        pthread_mutex_unlock(&recorder_lock);
    }
    return step->to;
}

void stack_forget(StackMemory *memory)
{
    memory->known = 0;
    memset(memory->steps, 0, sizeof memory->steps);
}
