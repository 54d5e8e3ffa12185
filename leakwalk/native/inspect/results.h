/* An inspection's profile file, and its verdict on standard output. */
#pragma once

#include "core/graph/graph.h"
#include "core/model/profile.h"

/* Gives the path of the profile file, or exits if that cannot be written. */
const char *results_choose_path(int pid);

/* Fills in the profile from the graph, beside its run and its pinned memory. It may clear the
 * graph's arena. `program` is as the user gave it, or NULL. Gives the exit status. */
int results_give(Profile *profile, const Graph *graph, const char *path, const char *program);
