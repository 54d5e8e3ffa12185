/* Contexts for blocks that have no stack, so that every answer can group them as it would by line.
 *
 * A block's *sort* is its class, its shape, or else its size. Its *group* is the blocks of its sort
 * that are held through the same sorts from the same root. A group's context is like a stack, with
 * the group on top, then its holders, and the root at the bottom. */
#pragma once

#include "core/graph/graph.h"

/* The context of a sort, for use until the graph is there. Both texts are interned, or NULL. */
ContextId sort_context(const char *class, const char *shape, size_t size);

/* Gives each block that has the context of a sort that of its group. With `has_containers`, the
 * shapes of libstdc++'s are sorts too. O(nodes + edges). */
void groups_assign(Graph *graph, bool has_containers);

/* A program that has those containers has this too. */
#define SYMBOL_OF_LIBSTDCXX "_ZSt17__throw_bad_allocv"

/* A class as a group is called by it. Interned and escaped. */
const char *sort_of_class(const char *class);
