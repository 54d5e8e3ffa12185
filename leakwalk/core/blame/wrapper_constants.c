#include "core/blame/wrapper_constants.h"

#include "core/blame/wrappers.h"

/* Further out, a caller has so many stacks that a constant fits one by chance. */
enum { MOST_LAYERS = 4 };
enum { HEADER_UNIT = 4, HEADER_SIZES = 17, SIZES_VARY = -1 };

/* The blocks that are allocated through one call. */
typedef struct {
    HashNode node; /* Keyed by the call's id. */
    Long size;
    uint32_t first_size[HEADER_SIZES]; /* That a caller's constant fits, with each header. */
    unsigned proven;                   /* A bit for each header that a second size fits too. */
} Place;

/* Those of them that are for one caller of its function. */
typedef struct {
    HashNode node; /* Keyed by the caller's id. */
    const Call *call, *caller;
    Place *place;
    Long size;
    unsigned headers; /* A bit for each that makes one of the caller's constants fit. */
} Use;

/* A stack, as far as the search has followed it from the allocator. */
typedef struct {
    ContextId innermost, reached;
    Long size;      /* Of each of its blocks, or SIZES_VARY. */
    const Use *use; /* In the present layer. */
} Stack;

typedef struct {
    HashTable places, uses;
} Layer;

static bool uses_differ(const void *first, const void *second)
{
    return ((const Use *)first)->call != ((const Use *)second)->call;
}

/* A script's line has no code to read. */
static bool is_called_by_code(ContextId context)
{
    return context_has_caller(context) && context_call(context)->object &&
           context_call(context_by_id(context)->parent)->object;
}

static Use *use_of(Layer *layer, const Stack *stack)
{
    const Call *caller = context_call(context_by_id(stack->reached)->parent);
    Use wanted = {{caller->id}, context_call(stack->reached), .caller = caller};

    return HASH_NODE_LIKE(Use, layer->uses, wanted, uses_differ);
}

static void add_size(Long *common, Long size)
{
    *common = !*common || *common == size ? size : SIZES_VARY;
}

static void compare_with_constants(Use *use, CallConstants constants)
{
    Place *place = use->place;

    for (unsigned i = 0; i < MOST_CALL_CONSTANTS && constants.all[i]; i++) {
        ULong added = (ULong)use->size - constants.all[i];
        ULong header = added / HEADER_UNIT;

        if (added % HEADER_UNIT || header >= HEADER_SIZES)
            continue;
        use->headers |= 1U << header;
        place->first_size[header] = place->first_size[header] ?: (uint32_t)use->size;
        place->proven |= (unsigned)(place->first_size[header] != use->size) << header;
    }
}

static void add_wrappers(const Stack *stack)
{
    for (ContextId id = stack->innermost;; id = context_by_id(id)->parent) {
        CodePlace place = context_place(id);

        if (!wrappers_have_place(place))
            wrappers_add(place);
        if (id == stack->reached)
            return;
    }
}

/* Leaves the stacks whose size may still be some caller's, each moved out by a call. */
static void search_layer(Array *stacks, ConstantFinder constants_of)
{
    Layer layer = {0};
    size_t kept = 0;

    for (size_t i = 0; i < array_size(stacks); i++) {
        Stack *stack = ARRAY_AT(Stack, stacks, i);
        Use *use = use_of(&layer, stack);

        use->place = use->place ?: HASH_NODE(Place, layer.places, use->call->id);
        add_size(&use->size, stack->size);
        add_size(&use->place->size, stack->size);
        stack->use = use;
    }
    for (unsigned i = 0; i < layer.uses.count; i++) {
        Use *use = HASH_AT(Use, layer.uses, i);

        if (use->place->size == SIZES_VARY && use->size != SIZES_VARY)
            compare_with_constants(use, constants_of(use->caller));
    }
    for (size_t i = 0; i < array_size(stacks); i++) {
        Stack stack = *ARRAY_AT(Stack, stacks, i);

        if (stack.use->headers & stack.use->place->proven)
            add_wrappers(&stack);
        stack.reached = context_by_id(stack.reached)->parent;
        if (stack.use->size == SIZES_VARY && is_called_by_code(stack.reached))
            *ARRAY_AT(Stack, stacks, kept++) = stack;
    }
    array_truncate(stacks, kept);
    hash_destroy(&layer.places);
    hash_destroy(&layer.uses);
}

void wrappers_find_by_constants(const Array *total, ConstantFinder constants_of)
{
    Array *stacks = NEW_ARRAY(Stack);

    for (size_t i = 0; i < array_size(total); i++) {
        const Share *share = array_at(total, i);

        if (!share->bytes || !share->blocks || !is_called_by_code(share->context))
            continue;

        Long size = share->bytes % share->blocks ? SIZES_VARY : share->bytes / share->blocks;

        array_add(stacks, &(Stack){share->context, share->context, size, NULL});
    }
    for (int layer = 0; layer < MOST_LAYERS; layer++)
        search_layer(stacks, constants_of);
    array_delete(stacks);
}
