/* --track=use: has the program's loads, stores and system calls leave their stamps. */
#pragma once

#include "valgrind/track/tracker.h"

extern const Tracker use_tracker;
