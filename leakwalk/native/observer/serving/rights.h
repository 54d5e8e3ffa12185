/* The observer may be root where the process, or whoever asks a question, is not. A file that they
 * name is written with their rights. */
#pragma once

/* For files, until rights_restore. Gives NULL, or why that cannot be done safely. */
const char *rights_take(int pid, long user, long group);
const char *rights_take_those_of(int pid);
void rights_restore(void);

/* The real user of a process, or -1. */
long rights_user_of(int pid);
