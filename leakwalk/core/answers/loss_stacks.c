#include "core/answers/loss_stacks.h"

unsigned loss_stack_compared_frames(LeakResolution resolution, unsigned frames)
{
    if (resolution == RESOLUTION_HIGH)
        return frames;
    return MIN(frames, resolution == RESOLUTION_LOW ? 2U : 4U);
}

View loss_stack_view(ContextId site, unsigned frames)
{
    return view_to_depth(view_for_files(site), MAX(frames, 2U) - 1);
}

ContextId loss_stack_end(ContextId site, unsigned frames)
{
    View last = loss_stack_view(site, frames);

    for (View view = last; view_frame(view); view = view_outer(view))
        last = view;
    bool goes_on = frame_has_role(view_frame(last), ROLE_MAIN) && !context_is_root(last.next);
    return goes_on ? context_by_id(last.next)->parent : last.next;
}

typedef struct {
    HashNode node;
    ContextId site;
    unsigned calls, number;
    Addr allocator;
} Stack;

typedef struct {
    const CodeObject *object;
    Addr address;
} Place;

static Addr offset_of(Place place)
{
    return place.object ? place.address - place.object->bias : place.address;
}

static bool places_agree(Place first, Place second)
{
    const CodeObject *one = first.object;
    const CodeObject *other = second.object;

    return offset_of(first) == offset_of(second) &&
           (one == other || (one && other && one->path == other->path &&
                             one->identity.build_id == other->identity.build_id &&
                             one->identity.text_checksum == other->identity.text_checksum));
}

static Place caller_of(const Call *call)
{
    return (Place){call->object, call->address};
}

/* A record names a function that left by a tail call, so it must be true of all its blocks. */
static Place tail_call_of(const Call *call)
{
    return call->key.flags & CALL_LEFT ? (Place){call->target_object, call->key.target}
                                       : (Place){0};
}

/* A watched allocator can be in a plugin too. */
static Place allocator_place(const Stack *stack)
{
    const CodeObject *callee = stack->calls ? context_call(stack->site)->target_object : NULL;
    bool holds = callee && callee->start <= stack->allocator && stack->allocator < callee->end;

    return (Place){holds ? callee : NULL, stack->allocator};
}

static bool stacks_differ(const void *first, const void *second)
{
    const Stack *one = first;
    const Stack *other = second;
    ContextId ours = one->site;
    ContextId theirs = other->site;

    if (one->calls != other->calls || !places_agree(allocator_place(one), allocator_place(other)))
        return true;
    for (unsigned i = 0; i < one->calls; i++) {
        const Call *our_call = context_call(ours);
        const Call *their_call = context_call(theirs);

        if (our_call->key.flags != their_call->key.flags ||
            !places_agree(caller_of(our_call), caller_of(their_call)) ||
            !places_agree(tail_call_of(our_call), tail_call_of(their_call)))
            return true;
        ours = context_by_id(ours)->parent;
        theirs = context_by_id(theirs)->parent;
    }
    return false;
}

uintptr_t loss_stack_number(HashTable *known, ContextId site, Addr allocator, unsigned frames)
{
    enum { MULTIPLIER = 1000003 };
    Stack stack = {.site = site, .number = known->count, .allocator = allocator};
    ContextId end = loss_stack_end(site, frames);

    for (ContextId context = site; context != end && !context_is_root(context);
         context = context_by_id(context)->parent) {
        const Call *call = context_call(context);

        stack.node.key = (stack.node.key + offset_of(caller_of(call))) * MULTIPLIER +
                         offset_of(tail_call_of(call));
        stack.calls++;
    }
    return HASH_NODE_LIKE(Stack, *known, stack, stacks_differ)->number;
}

const char *loss_stack_inner_allocator(const char *function)
{
    static const struct {
        const char *outer, *inner;
    } handovers[] = {{"reallocarray", "realloc"},    {"realloc", "malloc"},
                     {"posix_memalign", "memalign"}, {"aligned_alloc", "memalign"},
                     {"valloc", "memalign"},         {"pvalloc", "memalign"}};

    for (unsigned i = 0; i < COUNT_OF(handovers); i++) {
        if (strcmp(function, handovers[i].outer) == 0)
            return handovers[i].inner;
    }
    return NULL;
}
