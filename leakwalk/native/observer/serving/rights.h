/* The observer may be root where the process is not. These say whom it deals with, and write a file
 * that the process names with the process's rights. */
#pragma once

#include <stdbool.h>
#include <sys/types.h>

/* Whether a user is root, our own, or the real user of the process in `proc`. Both ends of a
 * question check the other by this. */
bool rights_are_shared_with(uid_t user);

/* For files, until rights_restore. Gives NULL, or why that cannot be done safely. */
const char *rights_take_those_of(int pid);
void rights_restore(void);
