/* --track=use: has the program's loads, stores and system calls write to the use shadow. */
#pragma once

#include "valgrind/track/tracker.h"

extern const Tracker use_tracker;
