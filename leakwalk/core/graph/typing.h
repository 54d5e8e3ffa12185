/* What debug info says of a graph's blocks and pointers. A host that can read it gives the graph a
 * Typing, which does its work at the first question, so other answers do not pay for it. */
#pragma once

#include "core/graph/graph.h"

typedef struct Typing {
    bool (*has_debug_info)(struct Typing *typing);
    BlockType (*type_of)(struct Typing *typing, NodeId block);
    /* Without indexes, any element of an array is "[]". */
    Field (*field_of)(struct Typing *typing, NodeId from, unsigned edge, bool with_indexes);
} Typing;

static inline bool graph_has_types(const Graph *graph)
{
    return graph->typing && graph->typing->has_debug_info(graph->typing);
}

static inline BlockType graph_type(const Graph *graph, NodeId block)
{
    return graph->typing ? graph->typing->type_of(graph->typing, block) : (BlockType){0};
}

/* Whether any pointer can have a field: by debug info, or by Python's names. */
static inline bool graph_has_fields(const Graph *graph)
{
    return graph->names.count || graph_has_types(graph);
}

Field graph_field(const Graph *graph, NodeId from, unsigned edge, bool with_indexes);

/* The block's type, or else its C++ class or its shape, or NULL. Interned and escaped, as the next
 * is. */
const char *graph_type_label(const Graph *graph, NodeId block);

/* The field of a block or of a global that holds an edge, such as "next" or "slots[3].name". In a
 * stack frame it starts with the variable. NULL if it is not known. */
const char *graph_field_label(const Graph *graph, NodeId from, unsigned edge);

/* As graph_root_word, but named by `field` if that is known. */
ChainRoot graph_root_field(const Graph *graph, NodeId root, unsigned edge, Field field);

/* "whole.field", or "whole[3]". Interned. */
const char *field_path(const char *whole, const char *field);

void field_set_add(FieldSet *set, Field field);

/* Whether one of them is more than the whole, or any element of it. */
bool field_set_has_name(const FieldSet *set);

/* The field that they are all part of, as "jobs" is for "jobs.next" and "jobs.prev". */
Field field_set_common(const FieldSet *set);
