#include "report/types/fits.h"

#include "report/types/embedders.h"
#include "report/types/layout.h"

enum { MOST_POINTERS_CHECKED = 64 };

/* A size that was rounded up, or was counted from sizeof, can leave part of an element over. */
bool size_fits(Type *type, size_t size)
{
    size_t start;
    const Type *element = layout_tail(type, &start);

    if (!element)
        return type->size && size >= type->size && size - type->size <= type->slack;
    return size >= start && ((size - start) % element->size == 0 ||
                             (size >= type->size && (size - type->size) % element->size == 0));
}

static bool may_start_with(const Graph *graph, NodeId block, Type *type)
{
    size_t size = graph_size(graph, block);

    if (type->kind == TYPE_NUMBER && graph_has_pointers(graph, block) &&
        !(graph_edge(graph, graph->first_edge[block]) & EDGE_LOOSE))
        return false;
    if (!type->size || size_fits(type, size) || (size && size % type->size == 0))
        return true;
    Embedders around = embedders_of(type, 0, size, NULL);
    return around.count || around.has_others;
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

        if (offset >= graph_size(graph, block))
            break;
        Slot slot = layout_slot(type, offset);
        if (slot.kind == SLOT_POINTER) {
            fit.last = offset;
            if (slot.pointee && !pointer.inside) {
                fit.is_confirmed |= slot.pointee->size == graph_size(graph, pointer.target);
                fit.has_misfit |= !may_start_with(graph, pointer.target, slot.pointee);
            }
        } else if (!pointer.inside) {
            fit.has_stray = true;
            fit.is_contradicted |= slot.kind == SLOT_NUMBER;
        }
    }
    return fit;
}
