/* Reads a path back from its word, by undoing one branch after another. A wrong guess at a branch
 * spoils the word for those before it, so it is soon found out. */
#pragma once

#include "valgrind/track/code_blocks.h"
#include "valgrind/track/paths.h"

/* Takes an Array of const CodeBlock *, with those of the function. Gives such an Array of those on
 * the path, in order, from the last time that it was at `start` if the word goes back so far. It is
 * empty if no path fits. */
Array *path_read_back(Arena *arena, const Array *blocks, FramePath path, Addr start);
