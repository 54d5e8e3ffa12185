/* A graph's Typing, from the debug info of the objects that have its roots or made its blocks. */
#pragma once

#include "core/graph/typing.h"

/* It lives in the graph's arena, and reads nothing until it is asked. */
Typing *inferred_typing(const Graph *graph);
