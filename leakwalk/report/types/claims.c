#include "report/types/claims.h"

#include "report/types/embedders.h"
#include "report/types/entries.h"
#include "report/types/fits.h"
#include "report/types/layout.h"
#include "report/types/libraries.h"

enum { LARGEST_EMBEDDER = 1 << 16 };

static Claim if_it_fits(const Graph *graph, NodeId block, Type *type, Strength strength)
{
    return fit_of(graph, block, type).is_contradicted ? (Claim){0} : (Claim){type, strength};
}

/* The elements, padded to a group, come before a control byte for each and one more group. */
static bool is_swiss_table(const Type *element, size_t size, size_t inside)
{
    for (size_t group = 4; group <= 16 && inside + group < size; group *= 2) {
        size_t count = size - inside - group;

        if (!(count & (count - 1)) && ROUND_UP(count * element->size, group) == inside)
            return true;
    }
    return false;
}

static Claim claim_of_container(const Graph *graph, Type *type, const Pointer *pointer)
{
    size_t size = graph_size(graph, pointer->target);
    bool fits = library_is_swiss_table(type) ? is_swiss_table(type->target, size, pointer->inside)
                                             : !pointer->inside && size_fits(type, size);

    return fits ? (Claim){type, CLAIM_DECLARED} : (Claim){0};
}

/* new[] puts a count before elements that have a destructor, and on ARM their size too. */
static Type *array_after_cookie(Type *element, const Pointer *pointer, size_t size)
{
    size_t words = pointer->inside / element->store->word_bytes;

    if (!pointer->is_firm || words < 1 || words > 2 || (size - pointer->inside) % element->size ||
        !type_has_destructor(element))
        return NULL;
    Type **array = &element->with_cookie[words - 1];
    if (!*array) {
        *array = type_made_up("", type_array_of(element, 0), pointer->inside);
        type_add_member(*array, NULL, pointer->inside, (*array)->target);
    }
    return *array;
}

/* The types that are left for a block, once those that its pointers speak against are ruled out. */
typedef struct {
    unsigned count;
    Type *last; /* NULL if it is only enough to cast doubt on another. */
} Rivals;

static void add_rival(Rivals *rivals, const Graph *graph, NodeId block, Type *type, bool may_win)
{
    Fit fit = fit_of(graph, block, type);

    if (!fit.is_contradicted && !fit.has_misfit)
        *rivals = (Rivals){rivals->count + 1, may_win && !fit.has_stray ? type : NULL};
}

/* A record that goes on without end fits any size, as do headers whose tails are not declared. So
 * it can win only as an item of a list. */
static Rivals rivals_around(Claimer *claimer, Type *pointee, const Pointer *pointer,
                            const CodeObject *object)
{
    size_t size = graph_size(claimer->graph, pointer->target);
    Embedders around = embedders_of(pointee, pointer->inside, size, object);
    Rivals rivals = {around.has_others ? 2 : 0, NULL};

    for (unsigned i = 0; i < around.count && rivals.count < 2; i++) {
        Type *record = around.records[i];

        if (type_has_members(pointee))
            add_rival(&rivals, claimer->graph, pointer->target, record,
                      type_store_rounds_to(record->store, record->size, size) ||
                          (layout_is_link(pointee) && size_fits(record, size)));
        else
            add_rival(&rivals, claimer->graph, pointer->target, record, false);
    }
    return rivals;
}

static Claim claim_of_winner(Rivals rivals)
{
    return rivals.count == 1 && rivals.last ? (Claim){rivals.last, CLAIM_LIKELY} : (Claim){0};
}

/* An element in the middle of an array looks like a member too. A list's node is seldom one. */
static Claim claim_from_inside(Claimer *claimer, Type *pointee, const Pointer *pointer)
{
    size_t size = graph_size(claimer->graph, pointer->target);

    if (!type_has_members(pointee) || pointee->size > size - pointer->inside)
        return (Claim){0};
    Type *array = array_after_cookie(pointee, pointer, size);
    if (!array && pointer->inside % pointee->size == 0 && size_holds_whole(pointee, 0, size) &&
        !layout_is_link(pointee))
        return (Claim){0};
    Rivals rivals =
        size > LARGEST_EMBEDDER ? (Rivals){0} : rivals_around(claimer, pointee, pointer, NULL);
    if (array)
        add_rival(&rivals, claimer->graph, pointer->target, array, true);
    return claim_of_winner(rivals);
}

/* A header with data after it can have a size that divides the block's. So if a block has pointers,
 * a later element must have one, and a record that is a header anywhere is taken for one. */
static bool may_be_array(Claimer *claimer, Type *element, NodeId block)
{
    size_t size = graph_size(claimer->graph, block);
    Fit fit = !size_holds_whole(element, 0, size)
                  ? (Fit){.is_contradicted = true}
                  : fit_of(claimer->graph, block, type_array_of(element, 0));

    if (!type_has_members(element))
        return !fit.is_contradicted && !fit.has_stray;
    if (fit.is_contradicted && !element->is_header)
        claimer->has_retracted |= element->is_header = true;
    return !element->is_header && !element->is_library &&
           (fit.last >= element->size || !graph_has_pointers(claimer->graph, block));
}

/* The block is an array of the pointee, or a record that starts with it. Any record of any library
 * can start with a number, so only those of the pointer's own object count against an array. */
static Claim claim_of_larger(Claimer *claimer, const Slot *slot, const Pointer *pointer,
                             const CodeObject *object)
{
    Type *pointee = slot->pointee;
    Rivals rivals =
        rivals_around(claimer, pointee, pointer, type_has_members(pointee) ? NULL : object);

    if (slot->is_link || !may_be_array(claimer, pointee, pointer->target))
        return claim_of_winner(rivals);
    return (Claim){rivals.count ? NULL : type_array_of(pointee, 0), CLAIM_LIKELY};
}

/* The smallest usable size has room for several of a small type. */
static bool may_have_several(const Graph *graph, NodeId block, Type *type)
{
    unsigned end = graph->first_edge[block + 1];

    return graph->rounding && graph_size(graph, block) >= 2 * type->size &&
           !layout_tail(type, &(size_t){0}) &&
           (!type_has_members(type) ||
            (graph_has_pointers(graph, block) &&
             graph_word_address(graph, block, end - 1) >= graph->blocks[block].start + type->size));
}

Claim claim_of(Claimer *claimer, const Slot *slot, const Pointer *pointer, const CodeObject *object)
{
    const Graph *graph = claimer->graph;
    NodeId block = pointer->target;
    size_t size = graph_size(graph, block);
    Type *pointee = slot->pointee;

    if (pointer->inside >= size)
        return (Claim){0};
    if (slot->is_settled || pointee->is_inside)
        return claim_of_container(graph, pointee, pointer);
    /* The size of a block from before an attach is rounded, and the others' are not. */
    if (!pointee->size ||
        (!graph->rounding && context_label(graph_context(graph, block)) && size != pointee->size))
        return (Claim){0};
    if (pointer->inside)
        return claim_from_inside(claimer, pointee, pointer);
    if (pointee->kind == TYPE_NUMBER && pointee->size == 1)
        return fit_of(graph, block, type_array_of(pointee, 0)).has_stray
                   ? (Claim){0}
                   : (Claim){type_array_of(pointee, 0), CLAIM_BYTES};
    if (size == pointee->size)
        return if_it_fits(graph, block, pointee,
                          type_has_members(pointee) ? CLAIM_DECLARED : CLAIM_LIKELY);
    if (size_fits(pointee, size) && !may_have_several(graph, block, pointee))
        return if_it_fits(graph, block, pointee, CLAIM_LIKELY);
    return size > pointee->size ? claim_of_larger(claimer, slot, pointer, object) : (Claim){0};
}
