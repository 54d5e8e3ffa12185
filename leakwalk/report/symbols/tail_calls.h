/* In code with no symbols, the run cannot tell a tail call from any other jump. These add the
 * frames that it would have shown, by moving what is counted to new contexts. */
#pragma once

#include "core/formats/profile_file.h"
#include "core/graph/graph.h"

void profile_restore_tail_calls(ProfileFile *file);
void graph_restore_tail_calls(Graph *graph);
