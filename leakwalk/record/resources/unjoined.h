/* Counts the threads that have ended and are neither joined nor detached, as RESOURCE_THREADS. The
 * C library keeps the stack of each. The caller holds the recorder's lock.
 *
 * A thread is known by a key: its pthread_t, or any address in the control block that this points
 * at. */
#pragma once

#include "record/resources/ledgers.h"

/* Of a thread that is not detached. It replaces any that had the key, which must be gone. */
void unjoined_note_start(Addr key, ContextId creator);

void unjoined_note_end(Addr key);

/* The program joins or detaches the thread with this pthread_t, whether it has ended or not. */
void unjoined_note_claim(Addr handle);

/* The threads whose keys are from `first` to `last` are gone, as all are in a child of fork. */
void unjoined_forget(Addr first, Addr last);
