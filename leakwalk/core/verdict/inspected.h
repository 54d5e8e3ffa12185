/* The verdict on a process that nobody has recorded. With no history, growth cannot be seen, so the
 * findings are what holds most of the heap, what is lost, and what is free but not given back. */
#pragma once

#include "core/graph/graph.h"
#include "core/model/profile.h"
#include "core/verdict/finding.h"

/* An Array of Finding, largest first. It is empty if the graph is NULL. O(blocks). */
Array *inspected_findings(const Profile *profile, const Graph *graph);

/* An Array of char *. */
Array *inspected_remarks(const Profile *profile, const Array *findings);

/* What follows the verdict: where the resident size is, and what is live. */
void inspected_print_totals(Output *out, const Profile *profile);
