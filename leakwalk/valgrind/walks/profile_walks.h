/* The profile file, and the walks that go into it. */
#pragma once

#include "core/graph/graph.h"
#include "valgrind/platform/valgrind_api.h"

void profile_walks_init(void);

/* Keeps a walk's chains for the file that is written at the end, by when destructors may have
 * emptied what they run through. */
void profile_walks_keep(const Graph *graph, const HChar *moment);

/* As the program ends. Walks, unless chains have been kept already. */
void profile_walks_at_end(void);

/* Walks, and writes the file. Gives NULL, or what went wrong. */
const HChar *profile_walks_write(const HChar *path);

/* The last file has the counts from before the C and C++ libraries free their own blocks, and the
 * leak kinds of the leak check that follows. So it is written in three steps, of which the second
 * is left out if there is no walk. */
void profile_walks_take_last(void);
Bool profile_walks_want_last_graph(void);
void profile_walks_add_last_graph(const Graph *graph);
void profile_walks_write_last(void);
