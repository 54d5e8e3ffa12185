/* What differs from one profile to another. Each list is an Array of Rank, from the most growth to
 * the most shrinking, which the caller deletes. */
#pragma once

#include "core/blame/ranking.h"
#include "report/profiles/input.h"

typedef struct {
    const Profile *earlier, *later;
    GHashTable *inlined; /* The short labels of functions that either run has inlined. */
} ProfilePair;

/* The label by which a frame is matched between the two, once all their sites have been noted. */
void pair_note_site(ProfilePair *pair, const SourceFrame *frame);
const char *pair_label(const ProfilePair *pair, SourceFrame *frame);

/* The label by which a root is matched. */
const char *holder_label(const Graph *graph, NodeId node);

/* By the line that allocated. Both inputs must have the measure. */
Array *line_changes(const Input *earlier, const Input *later, Measure measure);

/* By the root that retains. Also gives the bytes in each graph. */
Array *holder_changes(Input *earlier, Input *later, Long *before, Long *after);
