/* A Go program ends by a direct system call, so its heap is never checked, and the library cannot
 * change its status. For --error-exitcode not to pass in silence, the launcher stays as its parent.
 */
#pragma once

/* Returns only in the child, which is to become the program. The parent passes signals on, and ends
 * as the child did, or with --error-exitcode if the child passed and its leak check did not. */
void supervisor_fork(void);
