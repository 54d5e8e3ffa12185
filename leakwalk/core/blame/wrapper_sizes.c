#include "core/blame/wrapper_sizes.h"

#include "core/base/text.h"
#include "core/blame/names.h"
#include "core/blame/wrappers.h"

enum { LEAST_BLOCKS = 3, LEAST_SIZES = 5, FEW_SIZES = 3, CROWD_OF_CALLERS = 16, MOST_LAYERS = 8 };

/* A place, with one that calls its function. With no caller, it sums up all that do. */
typedef struct Tally {
    HashNode node;
    CodePlace place, caller;

    Long bytes, blocks;
    Long size; /* Of every block, or 0 if they seem to differ. */

    const struct Tally *latest_caller;
    unsigned callers, busy_callers, steady_callers, size_count;
    Long sizes[LEAST_SIZES];
    bool means_differ; /* Of its callers' sizes. */
    bool sizes_vary;   /* Between its callers, or for one. */
    bool is_wrapper;
} Tally;

static bool tallies_differ(const void *first, const void *second)
{
    const Tally *one = first;
    const Tally *other = second;

    return one->place.address != other->place.address || one->place.object != other->place.object ||
           one->caller.object != other->caller.object;
}

static Tally *tally_of(HashTable *tallies, CodePlace place, CodePlace caller)
{
    Tally wanted = {{31 * place.address + caller.address}, place, .caller = caller};

    return HASH_NODE_LIKE(Tally, *tallies, wanted, tallies_differ);
}

/* The mean of sizes that vary is seldom a whole number of ints. */
static void count_stack(Tally *pair, Share share)
{
    Long size =
        share.bytes % (share.blocks * (Long)sizeof(int32_t)) ? 0 : share.bytes / share.blocks;

    pair->size = !pair->blocks || pair->size == size ? size : 0;
    pair->bytes += share.bytes;
    pair->blocks += share.blocks;
}

static void count_caller(Tally *sum, const Tally *pair)
{
    const Tally *latest = sum->latest_caller;

    sum->means_differ |= latest && latest->bytes / latest->blocks != pair->bytes / pair->blocks;
    sum->sizes_vary |= sum->means_differ || (pair->blocks > 1 && !pair->size);
    sum->callers++;
    sum->latest_caller = pair;
    sum->busy_callers += pair->blocks >= LEAST_BLOCKS;
    if (pair->blocks < LEAST_BLOCKS || !pair->size)
        return;
    sum->steady_callers++;
    for (unsigned i = 0; i < sum->size_count; i++) {
        if (sum->sizes[i] == pair->size)
            return;
    }
    if (sum->size_count < LEAST_SIZES)
        sum->sizes[sum->size_count++] = pair->size;
}

/* By chance, a quarter of the callers that copy a fixed text look steady. But a function with a
 * crowd of callers is worth passing over even then. */
static bool depends_on_caller(const Tally *sum)
{
    if (sum->size_count < FEW_SIZES)
        return false;
    return sum->steady_callers == sum->busy_callers || sum->callers >= CROWD_OF_CALLERS ||
           (sum->size_count == LEAST_SIZES && 5 * sum->steady_callers >= 2 * sum->busy_callers);
}

/* The last part of its function's name, if that speaks of allocating. Otherwise "". */
static const char *telling_name(CodePlace place, SymbolFinder symbol_of)
{
    const char *symbol =
        symbol_of ? symbol_of(&(Call){.object = place.object, .address = place.address}) : NULL;

    if (!symbol || !strstr(symbol, "lloc"))
        return "";
    return name_last_part(name_qualified(name_without_clone(platform_demangle(symbol))));
}

/* node_alloc may be a constructor, unless its size varies. xrealloc is none. */
static bool seems_wrapper(const Tally *sum, SymbolFinder symbol_of)
{
    static const char *const family[] = {"*malloc*", "*calloc*",  "*realloc*", "*Malloc*",
                                         "*Calloc*", "*Realloc*", NULL};
    static const char *const vague[] = {"*alloc", "*Alloc", "alloc*", "Alloc*", NULL};

    if (depends_on_caller(sum) || wrappers_have_place(sum->place))
        return true;

    const char *name = sum->sizes_vary ? telling_name(sum->place, symbol_of) : "";

    return *name &&
           (text_matches_any(name, family) || (sum->means_differ && text_matches_any(name, vague)));
}

/* The shares that may come through a wrapper, each moved to the context of its caller. */
static Array *pass_layer(const Array *shares, HashTable *sums)
{
    Array *outer = NEW_ARRAY(Share);

    for (size_t i = 0; i < array_size(shares); i++) {
        Share share = *ARRAY_AT(Share, shares, i);

        if (!context_has_caller(share.context))
            continue;
        const Tally *sum = tally_of(sums, context_place(share.context), (CodePlace){0});
        share.context = context_by_id(share.context)->parent;
        if (sum->callers == 1 || sum->is_wrapper)
            array_add(outer, &share);
    }
    return outer;
}

/* It recurses once for each layer. */
static void find_in_layer(const Array *shares, unsigned layers_left, SymbolFinder symbol_of)
{
    HashTable pairs = {0};
    HashTable sums = {0};

    for (size_t i = 0; i < array_size(shares); i++) {
        Share share = *ARRAY_AT(Share, shares, i);

        if (context_has_caller(share.context) && share.blocks)
            count_stack(tally_of(&pairs, context_place(share.context),
                                 context_place(context_by_id(share.context)->parent)),
                        share);
    }
    for (unsigned i = 0; i < pairs.count; i++) {
        const Tally *pair = HASH_AT(Tally, pairs, i);

        count_caller(tally_of(&sums, pair->place, (CodePlace){0}), pair);
    }
    for (unsigned i = 0; i < sums.count; i++)
        HASH_AT(Tally, sums, i)->is_wrapper = seems_wrapper(HASH_AT(Tally, sums, i), symbol_of);
    Array *outer = pass_layer(shares, &sums);
    if (layers_left > 1)
        find_in_layer(outer, layers_left - 1, symbol_of);
    for (unsigned i = 0; i < sums.count; i++) {
        const Tally *sum = HASH_AT(Tally, sums, i);

        if (!wrappers_have_place(sum->place) &&
            (sum->is_wrapper ||
             (sum->callers == 1 && wrappers_have_place(sum->latest_caller->caller))))
            wrappers_add(sum->place);
    }
    array_delete(outer);
    hash_destroy(&pairs);
    hash_destroy(&sums);
}

void wrappers_find_by_size(const Array *total, SymbolFinder symbol_of)
{
    find_in_layer(total, MOST_LAYERS, symbol_of);
}
