/* Has the process load the library and start a session. It needs to see no file of ours. */
#pragma once

#include "native/observer/reading/counters_file.h"

/* Their absolute paths. */
typedef struct {
    const char *recorder, *operators;
} Libraries;

/* Opens `proc` too. Gives the session's counters, or refuses. */
struct CountersFile inject(int pid, Libraries libraries, Settings settings);
