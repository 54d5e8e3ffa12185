/* Follows fork and exec, so that each process of a run has files of its own. It supplies
 * record/saving/recorder.h. */
#pragma once

#include "valgrind/platform/valgrind_api.h"

void family_before_fork(void);
void family_in_parent(Int child);
void family_in_child(void);

/* Around an exec that may succeed. The second is reached only if it fails. */
void family_before_exec(void);
void family_after_exec(void);

/* Whether it has ended, even if nobody has waited for it. */
bool process_is_gone(Int process);
