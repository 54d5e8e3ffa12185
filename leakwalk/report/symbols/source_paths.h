/* Where a frame's source file is. Paths are interned, and not escaped. */
#pragma once

#include "core/blame/source_frame.h"

/* Relative to --source-dir, or NULL if the file is not in there. A link that leads out of the
 * folder does not count. */
const char *source_path_in_tree(SourceFrame *frame);

/* That, or else the whole path in debug info. NULL if the frame has no line. */
const char *source_path(SourceFrame *frame);
