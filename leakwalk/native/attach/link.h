/* How leakwalk-attach and the library in the process talk: through one variable of the library's,
 * which the command reads and writes by /proc/PID/mem. So the process gets no descriptor or signal.
 *
 * The command has one of the program's threads call dlopen and leakwalk_attach_begin, and lets it
 * go. A new thread of the library's does all the rest, and ends the recording when it is asked to,
 * or when the command is gone. */
#pragma once

#include "core/base/types.h"

enum { LINK_TICK_MILLISECONDS = 50, LINK_OPTIONS_BYTES = 64 * 1024 };

typedef enum {
    LINK_IDLE,
    LINK_STARTING,
    LINK_RECORDING,
    LINK_STOPPING,
    /* In these, as when idle, the program calls its own functions again. */
    LINK_DONE,
    LINK_NOT_WRITTEN,
    LINK_NOT_STARTED,
    LINK_NOT_REDIRECTED,
} LinkState;

typedef struct {
    int state;
    int command;     /* Its pid. */
    int pulse;       /* The command changes it at each tick. */
    int should_stop; /* The command sets it. */
} Link;

static inline bool link_is_busy(int state)
{
    return state > LINK_IDLE && state < LINK_DONE;
}

#pragma GCC visibility push(default)

extern Link leakwalk_attach_link;

/* Returns at once: 0, EBUSY, or why no thread could be made. The options are copied. */
int leakwalk_attach_begin(const char *options, int command);

#pragma GCC visibility pop
