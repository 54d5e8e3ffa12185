/* The verdict on a run: the few findings that matter, weightiest first, in plain words. It is a
 * function of a profile and, if there is one, a graph, so every host gives the same.
 *
 * A healthy program has a large heap too, so size alone is no finding. docs/verdict.md gives the
 * rules. All text is escaped, and a sentence has no line end. */
#pragma once

#include "core/graph/graph.h"
#include "core/model/profile.h"
#include "core/verdict/finding.h"

/* For JSON, such as "piled-up". */
extern const char *const finding_kind_names[FINDING_KINDS];

/* How it is printed. A zeroed one is plain, with short names. */
typedef struct {
    bool shows_source, uses_colour, has_whole_names;
} VerdictStyle;

typedef struct {
    Array *findings; /* Of Finding. */
    Array *remarks;  /* Of char *: what is not known, and what to run next. With no finding, the
                        first says so. */
    bool wants_graph;
    VerdictStyle style; /* For its host to set. */
} Verdict;

/* The profile needs its live and peak measures, and what else it has is used. Lost blocks are found
 * only if it has the leak kinds. The graph can be NULL, or of an earlier moment. With one, this is
 * part of a walk, and costs O(blocks). The verdict is in lasting memory. */
Verdict verdict_find(const Profile *profile, const Graph *graph);

/* Whether a graph could add to it. */
static inline bool verdict_wants_graph(const Verdict *verdict)
{
    return verdict->wants_graph;
}

void verdict_print(Output *out, const Verdict *verdict);

/* Prints text that has names in it, as the style would have them. */
void verdict_print_names(Output *out, const Verdict *verdict, const char *text);

void verdict_destroy(Verdict *verdict);
