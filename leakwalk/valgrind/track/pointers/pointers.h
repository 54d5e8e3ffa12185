/* --track=pointers: where each block was lost, and who stored each pointer. */
#pragma once

#include "valgrind/track/tracker.h"

extern const Tracker pointers_tracker;
