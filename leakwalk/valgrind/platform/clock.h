/* Advances the profile's clock, in milliseconds or instructions. */
#pragma once

#include "core/model/run.h"
#include "valgrind/platform/valgrind_api.h"

void clock_init(TimeUnit unit);

/* When a thread enters generated code, and when it leaves. */
void clock_start_running(ULong blocks_run);
void clock_stop_running(void);

/* After anything that may have taken long. */
void clock_note_wait(void);

/* Adds the code that counts instructions, if they are the unit. */
IRSB *clock_instrument(IRSB *original);
