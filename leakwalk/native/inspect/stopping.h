/* Brings a running process to rest without its noticing, and with no code of ours in it.
 *
 * A thread is stopped with ptrace if it runs, or sleeps in a call that the kernel resumes just
 * where it was. A stop would restart the timeout of other calls, or end them with part of their
 * work done. So a thread in one is left asleep, and is watched. If it wakes often, it is stopped
 * just after it has woken, unless it is sending or receiving. */
#pragma once

#include "native/inspect/subject.h"

/* Opens `proc`, or exits with the reason. */
Subject stopping_open(int pid);

/* Learns how the threads behave, without stopping any. */
void stopping_watch(const Subject *subject, unsigned milliseconds);

/* Runs `work` while the process is at rest, with its threads filled in and its memory surveyed. */
void stopping_run(Subject *subject, void (*work)(void *data), void *data);

/* A thread may have been half way through changing the heap. Later runs try longer to stop each
 * one away from the code where any was running. */
void stopping_avoid_latest_places(void);

/* For that work: whether no thread has run so far. */
bool stopping_has_held(void);
