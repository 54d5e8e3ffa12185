/* Loss records as Valgrind's errors, which brings suppressions, XML and --error-exitcode. */
#pragma once

#include "core/answers/losses.h"
#include "valgrind/platform/valgrind_api.h"

extern LossBook loss_book;

void leak_errors_register(void);

/* Valgrind loads only the suppressions that bear the tool's name, between the two calls. Any
 * earlier and it would also demand ld.so's symbols, as it does for memcheck. */
void leak_errors_pose_as_memcheck(Bool posing);

/* Writes the latest check's records as an execution tree. Gives NULL, or what went wrong. */
const HChar *leak_errors_write_tree(const HChar *path, Arena *arena);
