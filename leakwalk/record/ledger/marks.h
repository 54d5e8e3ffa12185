/* Named moments, against which growth is measured. */
#pragma once

#include "profile/usage.h"

/* Each mark costs memory for every site, and a script may set them for days. */
enum { MOST_MARKS = 1000 };

typedef struct {
    const HChar *name;
    XArray *live;
} Mark;

/* Replaces a mark of the same name. False if there are too many. */
Bool mark_set(const HChar *name);

/* The mark of that name, or with NULL the latest. NULL if there is none. */
const Mark *mark_find(const HChar *name);

/* A usage: what is live now, less what was live at the mark. */
XArray *mark_growth(const Mark *mark);
