#include "valgrind/stacks/stack_map.h"

#include "record/process/process.h"

static Tree stacks;
void (*stack_map_on_frames_gone)(GuestStack *stack, Bool is_whole_stack);

GuestStack *stack_map_get(Addr high)
{
    GuestStack *stack = tree_at_or_above(&stacks, high);

    return stack && stack->high == high ? stack : NULL;
}

static void set_host(GuestStack *stack, GuestStack *host)
{
    stack->host = host ? host->high : 0;
    if (host) {
        const Frame *owner = shadow_outermost_below(&host->shadow, stack->high) - 1;

        stack->owner = *owner;
        stack->owner_depth = owner - host->shadow.frames;
        host->lowest_guest = MIN(host->lowest_guest ?: stack->high, stack->high);
    }
}

/* The stacks that it hosted pass to its own host. */
void stack_map_remove(GuestStack *stack)
{
    GuestStack *host = stack_map_get(stack->host);
    GuestStack *guest = tree_at_or_above(&stacks, stack->lowest_guest ?: stack->high);

    for (; guest != stack; guest = tree_at_or_above(&stacks, guest->high + 1)) {
        if (guest->host == stack->high)
            set_host(guest, host);
    }
    if (stack->held_pointers)
        stack_map_on_frames_gone(stack, True);
    shadow_destroy(&stack->shadow);
    tree_remove(&stacks, &stack->node);
    platform_release(stack);
}

/* The host, unless it is gone or the call that owned the array has returned. */
static GuestStack *live_host(const GuestStack *stack)
{
    GuestStack *host = stack->host ? stack_map_get(stack->host) : NULL;

    if (!host || (SizeT)(host->shadow.top - host->shadow.frames) < stack->owner_depth)
        return NULL;
    const Frame *owner = &host->shadow.frames[stack->owner_depth];
    /* The comparison ignores the mark that a watched frame has in its sp. */
    return (owner->sp + 1) / 2 == (stack->owner.sp + 1) / 2 && owner->target == stack->owner.target
               ? host
               : NULL;
}

static Addr live_low(const GuestStack *stack)
{
    return stack->in_use ? MIN(stack->low, frame_sp(stack->shadow.top) ?: stack->low) : stack->low;
}

GuestStack *stack_map_find(Addr sp)
{
    GuestStack *stack = tree_at_or_above(&stacks, sp);

    /* A host has a higher key than its guests, which ends this search. */
    while (stack && live_low(stack) > sp)
        stack = stack->host ? stack_map_get(stack->host) : NULL;
    return stack;
}

GuestStack *stack_map_add(Addr high, ContextId base)
{
    GuestStack *stack;

    /* If another thread's stack has this key, that thread has moved away from the address. */
    while ((stack = stack_map_get(high)) && stack->in_use)
        high++;
    if (stack)
        stack_map_remove(stack);

    GuestStack *host = stack_map_find(high);
    stack = NEW(GuestStack);
    stack->high = stack->low = high;
    stack->in_use = True;
    shadow_init(&stack->shadow, base);
    set_host(stack, host);
    tree_add(&stacks, &stack->node);
    return stack;
}

static Bool lives_on(const GuestStack *guest, const GuestStack *host)
{
    while (guest && guest != host)
        guest = live_host(guest);
    return guest != NULL;
}

/* Drops the suspended stacks that start in [low, high], but for those that live on `host`. */
static void drop_between(Addr low, Addr high, const GuestStack *host)
{
    GuestStack *stack;

    while ((stack = tree_at_or_above(&stacks, low)) && stack->high <= high) {
        low = stack->high + 1;
        if (!stack->in_use && !lives_on(stack, host))
            stack_map_remove(stack);
    }
}

void stack_map_set_low(GuestStack *stack, Addr low)
{
    stack->low = MIN(low, stack->high);
    drop_between(stack->low, stack->high - 1, stack);
}

void process_forget_stacks(Addr start, size_t length)
{
    drop_between(start + 1, start + length, NULL);
}
