#include "valgrind/walks/memcheck_stacks.h"

#include "core/base/text.h"
#include "record/heap/heap.h"
#include "valgrind/code/functions.h"
#include "valgrind/code/loaded.h"

static Bool is_within(const MemcheckStack *stack, ContextId context)
{
    return context != stack->end && !context_is_root(context);
}

static void take_in(const CodeObject *object, DiEpoch *latest, Bool *any_is_unloaded)
{
    if (!object)
        return;
    latest->n = MAX(latest->n, code_of(object)->epoch.n);
    *any_is_unloaded |= object->unloaded;
}

/* An epoch in which all the stack's objects were loaded: the present, or if any has been unloaded,
 * the one in which the newest came. */
static DiEpoch epoch_of(const MemcheckStack *stack, const CodeObject *replacements)
{
    DiEpoch latest = replacements ? code_of(replacements)->epoch : (DiEpoch){0};
    Bool any_is_unloaded = False;

    for (ContextId context = stack->site; is_within(stack, context);
         context = context_by_id(context)->parent) {
        const Call *call = context_call(context);

        take_in(call->object, &latest, &any_is_unloaded);
        take_in(call->target_object, &latest, &any_is_unloaded);
    }
    return any_is_unloaded ? latest : VG_(current_DiEpoch)();
}

/* Memcheck's replacements have the names of ours, so our addresses stand for them. */
static void add_inner_allocators(MemcheckStack *stack, const CodeObject *replacements)
{
    const HChar *name;

    if (!VG_(get_fnname)(stack->epoch, stack->allocators[0], &name))
        return;
    while ((name = loss_stack_inner_allocator(name))) {
        tl_assert(stack->allocator_count < MOST_ALLOCATOR_FRAMES);
        stack->allocators[stack->allocator_count++] =
            symbol_named(code_of(replacements)->debug_info, text_brief("*Za_%s", name)).entry;
    }
}

MemcheckStack memcheck_stack_of(ContextId site)
{
    Addr allocator = heap_allocator_of(site);
    const CodeObject *object = object_at(allocator);
    const CodeObject *replacements = object && object->is_replacement ? object : NULL;
    MemcheckStack stack = {site, loss_stack_end(site, VG_(clo_backtrace_size)),
                           .allocators = {allocator}, .allocator_count = allocator != 0};

    stack.epoch = epoch_of(&stack, replacements);
    if (replacements)
        add_inner_allocators(&stack, replacements);
    return stack;
}

ExeContext *memcheck_stack_spelled(const MemcheckStack *stack, UInt spelling)
{
    static ErrorStack spelled;
    UInt count = 0;

    spelled.addresses[0] = 0; /* The core takes no empty stack. */
    for (UInt i = stack->allocator_count; i-- > 0;) {
        if (spelling >> i & 1)
            spelled.addresses[count++] = stack->allocators[i];
    }
    for (ContextId context = stack->site;
         is_within(stack, context) && count < COUNT_OF(spelled.addresses);
         context = context_by_id(context)->parent) {
        if (context_call(context)->address)
            spelled.addresses[count++] = context_call(context)->address;
    }
    spelled.count = MAX(count, 1U);
    spelled.epoch = stack->epoch;
    return error_stack_for_core(&spelled);
}
