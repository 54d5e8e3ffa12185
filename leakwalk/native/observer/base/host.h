/* leakwalk-native as a host of core/: the launcher, the listener and the observers. */
#pragma once

#include "core/base/platform.h"

/* Prints "leakwalk: " and the message, and exits. */
__attribute__((noreturn)) void fail(int status, const char *format, ...) PRINTF_LIKE(2, 3);

/* The log is standard error. Each line starts with ==PID==, and this sets the number. */
void log_name_process(int process);

/* Runs `work`. Gives NULL, or the reason if that abandoned a walk. */
const char *host_attempt(void (*work)(void *data), void *data);

/* Gives whether all was written. It waits for room, even on a descriptor that does not block. */
bool write_whole(int descriptor, const void *bytes, size_t count);

/* As many as the system lets us have, since each object's file stays open. */
void host_allow_descriptors(void);
