/* Holders' notes that side walks take. They have no clues or stores. */
#pragma once

#include "record/run/recorder.h"

/* Has `walk` run aside, where it adds to the recording's notes and gives whether it succeeded.
 * False if the caller must run it. */
bool side_notes_start(bool (*walk)(Array *piles), Array *piles);

/* Waits for them, and adds them to the recording's. Call it before those are read or changed. */
void side_notes_collect(void);
