/* The profile file, and the walks that go into it.
 *
 * A file that is written during the run has the graph of that moment. The last one has the graph
 * that --why reports on, since destructors may later empty what its chains run through. Until then
 * that is kept in a temporary file, and not in memory. */
#pragma once

#include "core/graph/graph.h"
#include "core/model/profile.h"
#include "valgrind/platform/valgrind_api.h"

void profile_walks_init(void);

/* Walks, and writes the file. Gives NULL, or what went wrong. */
const HChar *profile_walks_write(const HChar *path);

/* Both keep a graph for the last file, unless one is kept already. The first is for use in a walk.
 */
void profile_walks_keep(const Graph *graph, WalkNote walk);
void profile_walks_keep_by_scanning(const HChar *moment);
void profile_walks_forget(void);

/* The last file has the counts from before the C and C++ libraries free their own blocks, and the
 * leak kinds of the leak check that follows. So it is written in three steps, of which the second
 * is left out if there is no walk. */
void profile_walks_take_last(void);
void profile_walks_add_last_graph(const Graph *graph);
void profile_walks_write_last(void);

/* Whether the heap has changed since the graph was kept, so that its leak kinds would be stale. */
Bool profile_walks_want_last_graph(void);
