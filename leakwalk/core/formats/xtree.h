/* Execution trees: several measures over the same stacks, in one file. */
#pragma once

#include "core/blame/view.h"
#include "core/model/resources.h"

/* Each measure gives two events: NAMEB counts its bytes, and NAMEBk its blocks. */
typedef struct {
    const char *name;
    const char *meaning;
    const Array *usage;
} XtreeMeasure;

enum { XTREE_MOST_MEASURES = 7 };

typedef struct {
    XtreeMeasure measures[XTREE_MOST_MEASURES];
    unsigned count;
    Resource resources[XTREE_MOST_MEASURES]; /* That each is of. */
    unsigned depth;                          /* In place of --depth, unless 0. */
    /* For a tree of something else than calls: the frames that each share's "context" stands for,
     * ending with NULL. */
    SourceFrame **const *stacks;
} Xtree;

static inline View xtree_view(const Xtree *xtree, ContextId context)
{
    if (xtree->stacks)
        return (View){xtree->stacks[context], CONTEXT_ROOT, ~0U};
    return view_to_depth(view_for_files(context), xtree->depth);
}
