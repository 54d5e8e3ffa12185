#include "native/library/counting/stacks.h"

#include "native/library/base/lock.h"
#include "native/library/counting/generated_code.h"
#include "native/library/counting/objects.h"
#include "native/library/sharing/session.h"
#include "record/stacks/context_tree.h"

/* A stack that has generated code is in no memo, so each comes this way. */
void stack_unwind(StackMemory *memory)
{
    unwind_callers(&memory->unwinder);
    if (LIKELY(!memory->unwinder.has_generated_code))
        return;

    unsigned reuses = generated_code_catch_up();

    if (memory->code_reuses != reuses)
        stack_forget(memory);
    memory->code_reuses = reuses;
}

static StackNode extend(StackNode node, Addr return_address, unsigned limit)
{
    return is_own_code(return_address) ? node : stack_tree_child(node, return_address, limit);
}

/* The innermost calls, as many as the reserve beyond the limit has room for. */
static __attribute__((noinline)) StackNode cut_node(const Unwinder *stack, unsigned count)
{
    StackNode node = 0;

    session_note_trouble(TROUBLE_CUT_STACKS);
    for (unsigned tier = 0; !node && tier < CUT_TIERS; tier++) {
        CutTier cut = cut_tier(tier, settings.most_contexts);
        unsigned first = count;

        for (unsigned kept = 0; first > 0 && kept < cut.calls;)
            kept += !is_own_code(stack->returns[--first]);
        for (node = NODE_CUT; first < count; first++)
            node = extend(node, stack->returns[first], cut.limit);
    }
    return node ?: NODE_CUT;
}

/* Of the innermost `count` calls. */
static StackNode extend_with_script(StackNode node, const ScriptStack *stack, unsigned count,
                                    unsigned limit)
{
    /* By depth. Most of a stack is as it was last time, and the tree's index is seldom cached. */
    static struct Descent {
        StackNode from, to;
        unsigned line;
    } latest[PYTHON_MOST_CALLS];

    for (struct Descent *step = latest; count-- > 0; step++) {
        MixedCall call = stack->calls[count];

        if (!call.line) {
            node = stack_tree_child(node, stack->natives[call.call].return_address, limit);
            continue;
        }
        if (step->from != node || step->line != call.line || !step->to) {
            /* A fork may come between any two of these. */
            __atomic_store_n(&step->to, 0, __ATOMIC_SEQ_CST);
            *step = (struct Descent){node, 0, call.line};
            __atomic_store_n(&step->to, stack_tree_line(node, call.line, limit), __ATOMIC_RELEASE);
        }
        node = step->to;
    }
    return node;
}

static StackNode script_node(const ScriptStack *stack)
{
    StackNode node = extend_with_script(stack->is_whole ? NODE_WHOLE : NODE_CUT, stack,
                                        stack->count, settings.most_contexts);

    for (unsigned tier = 0; !node && tier < CUT_TIERS; tier++) {
        CutTier cut = cut_tier(tier, settings.most_contexts);

        session_note_trouble(TROUBLE_CUT_STACKS);
        node = extend_with_script(NODE_CUT, stack, MIN(stack->count, cut.calls), cut.limit);
    }
    return node ?: NODE_CUT;
}

/* Drops what was known of calls that have changed. Gives their number, without the last, which is
 * our own. */
static inline unsigned drop_changed(StackMemory *memory)
{
    Unwinder *stack = &memory->unwinder;
    StackNode root = stack->is_whole ? NODE_WHOLE : NODE_CUT;
    unsigned count = MAX(stack->count, 1) - 1;
    unsigned same = root == memory->nodes[0] ? MIN(stack->unchanged, count) : 0;

    memory->hashes[0] = memory->nodes[0] = root;
    memory->last_hash = MIN(memory->last_hash, same);
    memory->last_node = MIN(memory->last_node, same);
    return stack->unchanged = count;
}

StackNode stack_node(StackMemory *memory)
{
    const ScriptStack *script = scripts_are_watched() ? scripts_stack(&memory->unwinder) : NULL;

    if (script)
        return script_node(script);

    unsigned count = drop_changed(memory);
    StackNode node = memory->nodes[memory->last_node];

    while (memory->last_node < count) {
        node = extend(node, memory->unwinder.returns[memory->last_node], settings.most_contexts);
        memory->nodes[++memory->last_node] = node;
    }
    return LIKELY(node) ? node : cut_node(&memory->unwinder, count);
}

static inline ULong hash_of_stack(StackMemory *memory)
{
    unsigned count = drop_changed(memory);
    ULong hash = memory->hashes[memory->last_hash];

    for (unsigned at = memory->last_hash; at < count; at++) {
        hash = hash_step(hash, memory->unwinder.returns[at]);
        memory->hashes[at + 1] = hash;
    }
    memory->last_hash = count;
    return hash;
}

static SiteId site_by_tree(StackMemory *memory, Allocator allocator)
{
    recorder_lock();

    SiteId site = stack_tree_site(stack_node(memory), allocator);

    recorder_unlock();
    return site;
}

/* One C stack serves many lines of a script, so those are looked at every time. */
static SiteId site_with_script(StackMemory *memory, Allocator allocator, Addr caller)
{
    Unwinder *stack = &memory->unwinder;
    Addr outline = memo_find(&memory->outlines, &stack->top, caller);
    bool is_unwound = !outline;

    if (UNLIKELY(!outline)) {
        stack_unwind(memory);
        outline = scripts_outline(stack);
        memo_add(&memory->outlines, stack, caller, outline);
    }

    ULong hash = scripts_hash(outline, allocator == ALLOCATOR_PyObject_Malloc);
    SiteId site = hash ? scripts_known_site(hash) : 0;

    if (LIKELY(site))
        return site;
    if (!is_unwound)
        stack_unwind(memory);
    site = site_by_tree(memory, allocator);
    if (hash)
        scripts_keep_site(hash, site);
    return site;
}

SiteId stack_find_site(StackMemory *memory, Allocator allocator, Addr caller)
{
    if (scripts_are_watched())
        return site_with_script(memory, allocator, caller);
    stack_unwind(memory);

    ULong hash = hash_of_stack(memory);
    MetStack *met = &memory->met[hash_place(hash, STACK_MET_BITS)];

    if (UNLIKELY(met->hash != hash || !met->site))
        *met = (MetStack){hash, site_by_tree(memory, allocator)};
    if (LIKELY(met->site))
        memo_add(&memory->memo, &memory->unwinder, caller, met->site);
    return met->site;
}

void stack_forget(StackMemory *memory)
{
    memory->last_node = memory->last_hash = memory->unwinder.plain = 0;
    memset(memory->met, 0, sizeof memory->met);
    memo_clear(&memory->memo);
    memo_clear(&memory->outlines);
}
