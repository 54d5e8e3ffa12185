/* Keeps vgdb working in a forked child, and after a change of user or of root. The core talks to
 * vgdb through two named pipes, which it opens again for each command, and it ends the process if
 * it cannot. */
#pragma once

#include "valgrind/platform/valgrind_api.h"

/* Set while Valgrind's fork handlers run, which open the child's own pipes and log. */
extern Bool core_is_forking;

void vgdb_pipes_init(void);

/* Opens the pipes before a change of user or root can forbid it. Their owner stays the same. */
void vgdb_pipes_hold(void);

/* In a child of fork: the first before the core's own handlers, and the second after them. */
void vgdb_pipes_leave_parent(void);
void vgdb_pipes_start_child(ThreadId thread);

/* For a child that has ended, and may not have been able to remove its own. */
void vgdb_pipes_remove(Int process);

/* Whether a path is one of the core's files for vgdb, and what opens it if so. */
Bool vgdb_pipes_have(const HChar *path);
SysRes vgdb_pipes_open(const HChar *path, Int flags, Int mode);
