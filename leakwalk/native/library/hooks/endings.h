/* The wrappers of the ways in which a program ends. Each waits while the
 * observer walks the heap and writes the files. After any other ending the observer writes what it
 * can. */
#pragma once

#include "native/shared/counters.h"

/* As the counters have them. Empty until main is called. */
extern Span64 start_frames;

/* Registered before the loader's own handler, ours runs after all destructors. */
void endings_watch(void);

/* This process is recorded, and so --error-exitcode needs its verdict. `may_free` lets the C and
 * C++ libraries free their own blocks first, which takes their locks. */
void endings_expect_verdict(bool may_free);

/* The process is about to end. Gives the status that it should end with. A handler may call it. */
int endings_finish(int status);

/* A fault while the libraries free their blocks is not the program's: this ends the process as it
 * was about to. Otherwise it returns. */
void endings_survive_fault(void);
