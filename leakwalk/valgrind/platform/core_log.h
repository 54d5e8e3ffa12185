/* Silences the log around a call of the core's that would print what is of no use to the user. */
#pragma once

#include "valgrind/platform/valgrind_api.h"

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
