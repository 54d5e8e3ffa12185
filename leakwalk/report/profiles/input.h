/* The profile files that a command is given. */
#pragma once

#include "core/formats/profile_file.h"
#include "core/graph/graph.h"
#include "report/options/options.h"

typedef struct Input {
    const char *name; /* As the user gave it. */
    ProfileFile file;
    bool is_at_snapshot; /* Its live usage is a snapshot's, which counts no blocks. */
    Array *parts;        /* Of Input *, if it is the sum of several files. */
    Graph *graph;        /* Once it has been read. */
    Arena arena;
} Input;

/* Reads one, and gives it the names and the rules that only the workstation has. The bytes must
 * stay. Gives NULL, or what is wrong. */
const char *input_read(const char *bytes, size_t length, Input *input);

/* These fail if a file cannot be read. For the second, FILE@N stands for the file as it would have
 * been at that snapshot. */
Input *input_load(const char *path);
Input *input_load_moment(const char *name);

/* Several files, such as those of a server's workers, as one. It has their measures and no more. */
Input *input_load_sum(char *const *names, unsigned count, Input *(*load)(const char *name));

/* The measure that was asked for, or else `usual`. Fails if the profile lacks it. */
Measure input_measure(Input *input, Measure usual);

/* Fails if the file has none, or a damaged one. */
const Graph *input_graph(Input *input);

/* The chains of a file of format 1, as an Array of Chain. NULL for a later file. */
const Array *input_chains(const Input *input);

/* Frees the graph, and all that was worked out from it in its arena. */
void input_drop_graph(Input *input);

/* Works the leak kinds out from the graph, if the file has that and not them. */
void input_add_leak_kinds(Input *input);
