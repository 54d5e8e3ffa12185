/* A line of source with its neighbours, from the file if that is at hand. */
#pragma once

#include "core/base/output.h"
#include "core/blame/source_frame.h"

/* Gives where a frame's file is, or NULL to use the path in the debug info. A host may set it. */
extern const char *(*source_path_of)(SourceFrame *frame);

/* Prints nothing unless the file has that line. `marks` start and end the line's emphasis. */
void source_lines_print(Output *out, SourceFrame *frame, const char *const marks[2]);

/* A host supplies the rest. The first follows links, and gives false unless there is a regular file
 * that it may show. The second gives how many bytes it has read. */
bool host_file_facts(const char *path, ULong *size, ULong *changed_at);
size_t host_read_source(const char *path, char *buffer, size_t size);

/* The log counts as descriptor 2. */
bool host_is_terminal(int descriptor);
const char *host_variable(const char *name);
