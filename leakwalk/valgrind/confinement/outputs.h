/* Keeps the run's output files in reach, and warns once of each that is lost all the same. */
#pragma once

#include "valgrind/platform/valgrind_api.h"

/* Around a system call after which the program may be unable to reach its files. `user` is who it
 * is to become, or NO_USER. The second gives up what has proved needless. */
void outputs_hold(UInt user);
void outputs_settle(UInt user);

/* A process may be confined from its start: the first is for one that a traced exec began, and may
 * be repeated. The second is for a child of fork. */
void outputs_check_start(void);
void outputs_check_child(void);
