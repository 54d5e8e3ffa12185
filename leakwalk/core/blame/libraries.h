/* What leakwalk knows of frames that are not the user's. */
#pragma once

#include "core/blame/source_frame.h"

bool frame_is_allocator(const SourceFrame *frame);

/* Of C, C++, Rust or Python. Templates and inline functions count, wherever they were compiled. */
bool frame_is_standard_library(const SourceFrame *frame);

/* In an interpreter, or in a program or library that a package manager has put in place. */
bool frame_is_installed(const SourceFrame *frame);

/* In such a library, in source that a project has only bundled, or in glue between languages. */
bool frame_is_others_code(const SourceFrame *frame);

/* Where Python keeps its own modules, of either kind, and not the packages that others install. */
bool path_is_python_library(const char *path);
