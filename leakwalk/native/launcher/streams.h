/* The listener and the observers start with the program's descriptors. Whoever waits for the end of
 * a pipe must not wait for them instead. */
#pragma once

/* Closes all but the log, any that an output's name needs, and one more. */
void streams_keep_only_ours(int descriptor);

/* Once the first process has gone: lets go of a log that is a pipe, unless this process still has
 * that as its standard error. With 0 it always does. */
void streams_release_log(int pid);

/* Takes it back from a process that has it. */
void streams_regain_log(int pid);

/* When all is written. */
void streams_close_all(void);
