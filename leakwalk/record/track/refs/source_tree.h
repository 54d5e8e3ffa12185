/* A tree of stacks as a programmer sees them. A *source node* is a line of a function, and the node
 * that called it. Unlike a context, it is the same whatever the compiler has inlined, copied or
 * made into a tail call. */
#pragma once

#include "core/blame/source_frame.h"
#include "core/model/contexts.h"

typedef struct SourceNode {
    HashNode node;
    const struct SourceNode *caller; /* NULL for the root, which is in no function. */
    unsigned depth;
    uintptr_t function, line; /* Equal for the same ones, with or without symbols. */
    SourceFrame *frame;
    ContextId context; /* A context whose innermost call has this frame, */
    unsigned passed;   /* under this many inlined ones. */
} SourceNode;

/* Only `arena` need be set. */
typedef struct {
    Arena *arena;
    HashTable tree;
    Table of_context;
    SourceNode root;
} SourceTree;

/* The node of a context's innermost frame. It costs only the calls that are new to the tree. */
const SourceNode *source_node_of(SourceTree *tree, ContextId context);

/* Whether they are in the same function, called from the same node. */
static inline bool in_same_call(const SourceNode *one, const SourceNode *other)
{
    return one->caller == other->caller && one->function == other->function;
}

static inline bool on_same_line(const SourceNode *one, const SourceNode *other)
{
    return one->function == other->function && one->line == other->line;
}

bool in_shared_library(const SourceNode *source);

/* Finds the innermost call that both are under, and gives the line of that call that leads to
 * `one`. It is `one` itself if `other` is in the same call, or in one that it makes. */
const SourceNode *source_beside(const SourceNode *one, const SourceNode *other);
