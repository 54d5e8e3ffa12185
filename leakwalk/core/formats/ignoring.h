/* --ignore-fn, after the run. The peak stays at the moment when the whole heap was largest. */
#pragma once

#include "core/formats/profile_file.h"
#include "core/graph/graph.h"

void ignore_in_profile(Profile *profile);
void ignore_in_file(ProfileFile *file);
void ignore_in_graph(Graph *graph);
