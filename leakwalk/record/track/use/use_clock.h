/* Cuts the run into *ticks*, by which --track=use says when a block was last accessed. Each lasts a
 * sixteenth of the run so far, or until an epoch begins. The caller holds the recorder's lock. */
#pragma once

#include "record/ledger/clock.h"

typedef uint32_t Tick;

void use_clock_init(const Clock *clock);

bool use_clock_is_due(void);

/* Begins a tick, and gives its number. use_clock_init begins the first, which is 0. */
Tick use_clock_tick(Epoch epoch);

/* The run counts as ending now. The next tick is due only if it goes on for as long again. */
void use_clock_stop(void);
void use_clock_resume(void);
bool use_clock_has_stopped(void);

/* The time, which goes on after the stop, and the length of the run, which does not. */
ULong use_clock_now(void);
ULong use_clock_run_length(void);

/* How long the run has gone on since a tick ended. */
ULong use_clock_since(Tick tick);

Epoch use_clock_epoch(Tick tick);
