/* Whether a block could be of a type, by its size and by where its pointers are. */
#pragma once

#include "core/graph/graph.h"
#include "report/types/type.h"

bool size_fits(Type *type, size_t size);

/* How a block's first few dozen pointers lie in a type. */
typedef struct {
    bool is_contradicted; /* One is where the type has a number. */
    bool has_stray;       /* One is where the type has no pointer. */
    bool has_misfit;      /* One is to a block that is unlike what the type says. */
    bool is_confirmed;    /* One is to a block of just the size that the type says. */
    size_t last;          /* The offset of the last that is where the type has a pointer. */
} Fit;

Fit fit_of(const Graph *graph, NodeId block, Type *type);

/* Whether it may have been asked for as whole elements, from an offset on. */
bool size_holds_whole(const Type *element, size_t start, size_t size);

/* Of a block that has this type. What an allocator has added can hold stale pointers. */
size_t size_in_use(const Graph *graph, NodeId block, Type *type);
