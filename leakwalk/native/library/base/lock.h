/* A lock that is only a word, so that the child of a fork can drop it by storing 0. None is ever
 * held across a fork by the thread that forks. What a lock guards must therefore be usable at every
 * instant: another thread may have been anywhere. */
#pragma once

#include "core/base/types.h"

typedef uint32_t Lock;

void lock_take(Lock *lock);
void lock_release(Lock *lock);

/* The first gives the thread's old mask. It leaves out the signals that are known to be ignored:
 * the kernel drops such a one only if it is not blocked, and else wakes another thread with it. */
ULong signals_block_all(void);
void signals_restore(ULong mask);
void signals_note_ignored(int number, bool is_ignored);

/* The same with a lock, for what a signal handler may want too. */
ULong lock_take_unsignalled(Lock *lock);
void lock_release_unsignalled(Lock *lock, ULong signals);

/* The recorder's lock guards the journal, the stacks, and the ledger unless there is only one
 * thread. The last is for the child of a fork. */
void recorder_lock(void);
void recorder_unlock(void);
bool recorder_lock_is_ours(void);
void recorder_lock_forget(void);
