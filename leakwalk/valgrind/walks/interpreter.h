/* An interpreter's lines say little of the script that it runs, and its objects' types say more. */
#pragma once

#include "core/base/output.h"
#include "valgrind/platform/valgrind_api.h"

/* If most of the live heap is from an interpreter's lines, says so, and lists the largest types. */
void interpreter_describe_heap(Output *out, const HChar *moment);
