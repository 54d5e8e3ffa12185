/* The core takes it that it stays one user under one root, and ends the process when it then cannot
 * open a file of its own. The link wraps the functions through which it finds out. */
#pragma once

#include "valgrind/platform/valgrind_api.h"

/* Set while the core's handlers of fork run, which open the child's own log. */
extern Bool core_is_forking;
