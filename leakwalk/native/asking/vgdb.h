/* Asks the Valgrind tool in the process in `proc`, through Valgrind's vgdb.
 *
 * The program stands still while vgdb talks to it, and may never go on if vgdb is stopped or killed
 * half way. So a process in a session of its own runs vgdb to its end, whatever becomes of us, and
 * only then passes the reply on. */
#pragma once

#include <stdbool.h>

bool vgdb_has_tool(void);

/* Gives the descriptor that the reply comes from, or else -1 and the problem. */
int vgdb_ask(const char *question, const char **problem);
