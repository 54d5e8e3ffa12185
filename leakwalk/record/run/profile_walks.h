/* The profile file, and the walks that go into it.
 *
 * A file that is written during the run has the graph of that moment. The last one has the graph
 * that --why reports on, since destructors may later empty what its chains run through. Until then
 * that is kept in a temporary file, and not in memory.
 *
 * With no --profile-file, a run that has a finding saves one unasked, beside its massif file. So
 * that other runs pay nothing, that gets the graph of a walk that is made anyway. */
#pragma once

#include "core/graph/graph.h"
#include "core/model/profile.h"

void profile_walks_init(void);

/* Walks, and writes the file. Gives NULL, or what went wrong. */
const char *profile_walks_write(const char *path);

/* Both keep a graph for the last file, unless one is kept already. The first is part of a walk. */
void profile_walks_keep(const Graph *graph, WalkNote walk);
void profile_walks_keep_by_scanning(const char *moment);
void profile_walks_forget(void);

/* Part of a walk that has found what holds a pile, which the last walk may find freed. */
void profile_walks_keep_unasked(const Graph *graph, const char *moment);

/* The last file has the counts from before the C and C++ libraries free their own blocks, and the
 * leak kinds of the leak check that follows. So it is made in three steps. The second is left out
 * if there is no last walk, and the third is told why that failed, or NULL. */
void profile_walks_take_last(void);
void profile_walks_add_last_graph(const Graph *graph);
void profile_walks_write_last(const char *failure);

/* The second step for a file that is saved unasked, after the summary. */
void profile_walks_add_unasked(const Graph *graph);

/* Whether the file needs a last walk: the kept graph would give stale leak kinds, or the run itself
 * must know what is lost. */
bool profile_walks_want_last_graph(void);

/* If a file was saved unasked, the command that opens it. */
void profile_walks_print_command(Output *out);
