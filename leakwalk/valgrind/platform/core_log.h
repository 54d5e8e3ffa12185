/* Silences the log around a call of the core's that would print what is of no use to the user. */
#pragma once

#include "valgrind/platform/valgrind_api.h"

/* The start of the core's OutputSink. */
typedef struct {
    Int descriptor; /* Nothing is written to -1, unless it is a socket. */
    enum { CORE_LOG_DESCRIPTOR, CORE_LOG_FILE, CORE_LOG_SOCKET } kind;
} CoreLog;

extern CoreLog VG_(log_output_sink);

/* Gives what core_log_restore needs. */
static inline CoreLog core_log_mute(void)
{
    CoreLog log = VG_(log_output_sink);

    VG_(log_output_sink) = (CoreLog){-1, CORE_LOG_DESCRIPTOR};
    return log;
}

static inline void core_log_restore(CoreLog log)
{
    VG_(log_output_sink) = log;
}
