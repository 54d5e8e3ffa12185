/* The graph of a profile file, with the names, the rules and the types that only the workstation
 * has. */
#pragma once

#include "core/formats/profile_file.h"
#include "core/graph/graph.h"

/* The file must have a graph. Gives NULL, or what is wrong with it, to follow its name. */
const char *saved_graph_read(const ProfileFile *file, Arena *arena, Graph **graph);
