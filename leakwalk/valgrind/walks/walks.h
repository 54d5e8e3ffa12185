/* The tool as a recorder for record/run/: how it scans, abandons a walk, and names its calls. */
#pragma once

#include "core/base/output.h"
#include "valgrind/platform/valgrind_api.h"

/* `add_to_summary` is as a Recorder's. */
void walks_init(void (*add_to_summary)(Output *out));

/* Adds a helper call if the superblock starts exit. */
IRSB *walks_instrument(Addr code_address, IRSB *original);

/* As ending_begin. */
void walks_at_end(void);
