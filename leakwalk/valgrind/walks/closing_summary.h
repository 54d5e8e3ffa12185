/* The summary at exit. It waits for the leak check, whose graph says what is lost and what holds
 * the rest, so that it mostly needs no walk of its own. Under -q there is none. */
#pragma once

#include "core/verdict/verdict.h"

/* With the suppressions applied. It gives the profile the leak kinds of the graph, unless that is
 * NULL. */
Verdict live_verdict(Profile *profile, const Graph *graph);

/* The program is about to take its data apart. If there is a finding, a walk keeps its holders.
 * `is_bounded` leaves out a walk that would add more than a fiftieth to the run's time. */
void closing_look_before_teardown(bool is_bounded);

/* Before the C and C++ libraries free their own blocks, which is no part of the program's run. */
void closing_take_profile(void);

/* The graph can be NULL. */
void closing_print(const Graph *graph);
