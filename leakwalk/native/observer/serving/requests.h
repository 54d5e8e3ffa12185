/* Serves the requests of the process, which waits for each. The ledger is up to date. */
#pragma once

#include "record/run/ending.h"

/* Gives whether that has ended the run, and if so how. */
bool requests_serve(EndingOutcome *outcome);

/* Ends the run unasked, from wherever the process's own requests had brought it. */
EndingOutcome requests_finish(void);
