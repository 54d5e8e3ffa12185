/* --track=pointers: where each block was lost, and who stored each pointer. This module follows
 * allocation, free and unmapping, and answers the scan. docs/design/tracking-design.md is the
 * overview. */
#pragma once

#include "valgrind/track/tracker.h"

extern const Tracker pointers_tracker;
