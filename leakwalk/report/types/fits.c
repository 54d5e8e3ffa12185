#include "report/types/fits.h"

#include "report/types/embedders.h"
#include "report/types/layout.h"

enum { MOST_POINTERS_CHECKED = 64 };

bool size_holds_whole(const Type *element, size_t start, size_t size)
{
    return size >= start &&
           type_store_rounds_to(element->store, size - (size - start) % element->size, size);
}

/* A size that was rounded up, or was counted from sizeof, can leave part of an element over. */
bool size_fits(Type *type, size_t size)
{
    size_t start;
    const Type *element = layout_tail(type, &start);

    if (!element)
        return type->size && size >= type->size &&
               type_store_rounds_to(type->store, MIN(type->size + type->slack, size), size);
    return size_holds_whole(element, start, size) || size_holds_whole(element, type->size, size);
}

static bool may_start_with(const Graph *graph, NodeId block, Type *type)
{
    size_t size = graph_size(graph, block);

    if (type->kind == TYPE_NUMBER && graph_has_pointers(graph, block) &&
        !(graph_edge(graph, graph->first_edge[block]) & EDGE_LOOSE))
        return false;
    if (!type->size || size_fits(type, size) || (size && size_holds_whole(type, 0, size)))
        return true;
    Embedders around = embedders_of(type, 0, size, NULL);
    return around.count || around.has_others;
}

size_t size_in_use(const Graph *graph, NodeId block, Type *type)
{
    size_t size = graph_size(graph, block);

    return graph->rounding && type->size && !layout_tail(type, &(size_t){0}) ? MIN(type->size, size)
                                                                             : size;
}

/* A pointer into a block's middle is often a number that only looks like an address. */
Fit fit_of(const Graph *graph, NodeId block, Type *type)
{
    unsigned first = graph->first_edge[block];
    unsigned end = MIN(graph->first_edge[block + 1], first + MOST_POINTERS_CHECKED);
    Fit fit = {0};

    for (unsigned edge = first; edge < end; edge++) {
        Pointer pointer = graph_pointer(graph, block, edge);
        size_t offset = pointer.address - graph->blocks[block].start;

        if (offset >= size_in_use(graph, block, type))
            break;
        Slot slot = layout_slot(type, offset);
        if (slot.kind == SLOT_POINTER) {
            fit.last = offset;
            if (slot.pointee && !pointer.inside) {
                fit.is_confirmed |= type_store_rounds_to(type->store, slot.pointee->size,
                                                         graph_size(graph, pointer.target));
                fit.has_misfit |= !may_start_with(graph, pointer.target, slot.pointee);
            }
        } else if (!pointer.inside) {
            fit.has_stray = true;
            fit.is_contradicted |= slot.kind == SLOT_NUMBER;
        }
    }
    return fit;
}
