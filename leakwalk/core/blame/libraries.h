/* What leakwalk knows of frames that are not the user's. */
#pragma once

#include "core/blame/source_frame.h"

bool frame_is_allocator(const SourceFrame *frame);

/* Of C, C++ or Rust. Templates and inline functions count, wherever they were compiled. */
bool frame_is_standard_library(const SourceFrame *frame);
