/* Valgrind's own streams. Its log is platform_log(). */
#pragma once

#include "core/base/output.h"

/* Whoever sent the monitor command that is running. */
extern Output debugger_output;

/* The file of --xml=yes. */
extern Output xml_output;
