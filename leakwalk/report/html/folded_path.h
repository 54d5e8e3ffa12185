/* A stack as the flame graph draws it, with the program's own frames first. */
#pragma once

#include "core/blame/source_frame.h"
#include "report/host/host.h"

/* Takes SourceFrames, innermost first. The run of library frames that a stack starts with goes, and
 * each other run becomes one frame. The innermost frame always stays. Gives whether any changed. */
bool path_fold_libraries(GPtrArray *frames);
