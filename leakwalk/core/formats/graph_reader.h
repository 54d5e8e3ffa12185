/* Reads the graph of a profile file. That is left until a question needs it, so that the others are
 * answered at once however large it is. */
#pragma once

#include "core/formats/profile_file.h"
#include "core/graph/sink.h"

/* The file must have a graph, and its bytes must still be there. Gives NULL, or what is wrong, to
 * follow the file's name. Whatever the bytes are, the sink gets only what sink.h promises, though
 * after a problem not all of it. */
const char *graph_read(const ProfileFile *file, Arena *arena, GraphSink *sink);
