/* Named moments, against which growth is measured. The caller holds the recorder's lock. */
#pragma once

#include "core/graph/graph.h"
#include "core/model/profile.h"

/* A mark costs memory for the sites that change before the next, and a script may set them for
 * days. */
enum { MOST_MARKS = 1000 };

typedef struct {
    const char *name;
    Epoch epoch; /* Of the first blocks born after it. */
    Moment moment;
    Array *changes[RESOURCES]; /* Of Share, by site and not by context: up to the next mark. */
} Mark;

/* Takes a snapshot. Replaces a mark of the same name. False if there are too many. */
bool mark_set(const char *name);

/* The mark of that name, or with NULL the latest. NULL if there is none. */
const Mark *mark_find(const char *name);

/* A usage: what is live now, less what was live at the mark. */
Array *mark_growth_of(const Mark *mark, Resource resource);

static inline Array *mark_growth(const Mark *mark)
{
    return mark_growth_of(mark, RESOURCE_HEAP);
}

/* Gives each snapshot of a mark its usage, which the profile then owns. O(sites + changes). */
void marks_complete_snapshots(Profile *profile);

/* An Array of MarkNote, which the caller deletes. */
Array *marks_as_notes(void);
