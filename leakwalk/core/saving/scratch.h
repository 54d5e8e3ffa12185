/* A temporary file with no name, for what is too large to keep in memory. The program cannot see
 * it, and it is closed on exec. A forked child may copy its parent's, but must not write to it. */
#pragma once

#include "core/base/output.h"

typedef struct FileOutput ScratchFile;

/* In the folder of an output's path, which can be NULL, or else in the temporary folder.
 * NULL if neither takes one. */
ScratchFile *scratch_open(const char *beside_path);

Output *scratch_output(ScratchFile *file);

/* Both flush the file, and give NULL or the first error in writing or reading it. After
 * a failed copy to the Output of file_write, that fails too. */
const char *scratch_error(ScratchFile *file);
const char *scratch_copy(ScratchFile *file, Output *to);

/* Takes NULL too. */
void scratch_close(ScratchFile *file);
