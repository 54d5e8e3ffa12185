/* The summary at exit. It waits for the leak check, whose graph says what is lost and what holds
 * the rest, so that it mostly needs no walk of its own. Under -q there is none. */
#pragma once

#include "core/verdict/verdict.h"

/* With the suppressions applied. It gives the profile the leak kinds of the graph, unless that is
 * NULL. */
Verdict live_verdict(Profile *profile, const Graph *graph);

/* And not only implied by --track. */
bool why_was_asked_for(void);

/* As the program begins to end: lists an interpreter's types, and ranks the idle lines. */
void closing_prepare_sections(const char *moment);

/* Those sections need a graph. They take that of any walk which is made just then, and the second
 * function makes a walk if there was none. */
void closing_use_graph(const Graph *graph, void *unused);
void closing_complete_sections(void);

/* Before the C and C++ libraries free their own blocks, which is no part of the program's run. */
void closing_take_profile(void);

/* The graph can be NULL. `failure` is then why its walk was abandoned, or NULL if none was tried.
 */
void closing_print(const Graph *graph, const char *failure);
