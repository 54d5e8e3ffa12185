/* Has the process load the library and start it. */
#pragma once

#include <sys/types.h>

/* Refuses, with the reason, unless leakwalk_attach_begin has accepted. `command` is passed on. */
void inject(pid_t pid, const char *library, const char *options, pid_t command);
