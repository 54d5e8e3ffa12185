/* What the linker's name for some code says of it. */
#pragma once

#include "core/base/types.h"

/* By the rules of C++ or of Rust. */
bool is_mangled_name(const char *name);

/* A veneer, a thunk or the lazy binder, which only passes a call on. */
bool is_stub_name(const char *name);

/* A function that a compiler calls in place of an atomic instruction, as arm64's do by default. */
bool is_atomic_helper_name(const char *name);

/* Whether two symbols are pieces of one source function, such as f and f.part.0 or f.cold. The
 * second can be NULL. */
bool symbols_are_one_function(const char *first, const char *second);
