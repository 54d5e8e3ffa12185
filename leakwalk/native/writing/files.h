/* The files and descriptors of a copy of the process. */
#pragma once

#include "core/base/output.h"

/* A file with no name, for the graph from before the program's destructors. It is in this place in
 * a copy. */
enum { SCRATCH_DESCRIPTOR = 3 };

/* Closes the program's descriptors, so that no peer of its waits for the copy. `log` becomes
 * standard error, unless there is a --log-file. `scratch` can be negative. `while_closed` can be
 * NULL, and runs while no number that the program had is open. */
void files_take_over(int process, int log, int scratch, void (*while_closed)(void));

typedef void (*FileWriter)(Output *out, void *data);

enum { FILE_LACKS_GZIP = -1 };

/* Both give 0 or an errno, and the first can give the above. A regular file is written whole or not
 * at all. */
int file_write(const char *path, bool is_compressed, FileWriter writer, void *data);
int descriptor_write(int descriptor, FileWriter writer, void *data);
