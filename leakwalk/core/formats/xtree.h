/* Execution trees: several measures over the same stacks, in one file. */
#pragma once

#include "blame/view.h"
#include "output/file.h"
#include "profile/shares.h"

/* Each measure gives two events: NAMEB counts its bytes, and NAMEBk its blocks. */
typedef struct {
    const HChar *name;
    const HChar *meaning;
    XArray *usage;
} XtreeMeasure;

enum { XTREE_MOST_MEASURES = 7 };

typedef struct {
    XtreeMeasure measures[XTREE_MOST_MEASURES];
    UInt count;
    ViewOf view_of;
} Xtree;

/* In massif's format if the file's name holds ".ms", and otherwise in callgrind's. Deletes the
 * usages. Gives NULL, or what went wrong. */
const HChar *xtree_write(const HChar *path, const Xtree *xtree);
Bool xtree_is_massif_name(const HChar *path);

/* What --xtree-memory asks for. */
Xtree xtree_of_memory(void);
