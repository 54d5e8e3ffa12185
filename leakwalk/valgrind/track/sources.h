/* The program's source files, where they are at hand and are those that it was built from. */
#pragma once

#include "record/track/source/outline.h"
#include "valgrind/track/scope.h"

/* The outline of a scope's function, or NULL. A file is read once, and kept. */
const Statement *sources_outline(const Scope *scope);
