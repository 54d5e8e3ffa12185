/* --track=refs: finds the stores that change a word by a little, and hands them to
 * record/track/refs/references.h. docs/design/tracking-design.md is the overview. */
#pragma once

#include "valgrind/track/tracker.h"

extern const Tracker refs_tracker;
