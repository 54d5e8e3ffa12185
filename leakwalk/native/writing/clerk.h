/* A thread of our own that writes the files for --write-every and --write-on, so that an idle
 * program is served too. Without those options there is none. Call these from inside the recorder.
 */
#pragma once

/* Also in the child of a fork. */
void clerk_start(void);
void clerk_stop(void);

/* The signal of --write-on has reached another thread. A handler may call this. */
void clerk_pass_signal(void);
