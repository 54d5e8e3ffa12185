/* When the files are written. One copy of the process works at a time. Any thread may call these,
 * from inside the recorder and with no lock held. None changes errno. */
#pragma once

#include "core/base/types.h"

/* Whether blocks are being recorded. It changes only while the threads are halted. */
extern bool saving_is_recording;

static inline bool is_recording(void)
{
    return __atomic_load_n(&saving_is_recording, __ATOMIC_RELAXED);
}

/* Not in a child of vfork, or of any other clone that ran no handlers. */
bool saving_is_for_this_process(void);

/* The first is called with the threads halted, and the second in the child of a fork. */
void saving_start(void);
void saving_forked(void);

/* A thread of our own, whose registers hold nothing of the program's. Or 0. */
void saving_set_idle_thread(int kernel_id);

/* For --write-every. It does nothing if nothing has changed, or the last write still goes on. */
void saving_write_routine(void);

/* NAME.1, NAME.2 and so on. Unless it waits, it only says that the write has begun. */
bool saving_write_numbered(bool waits);

bool saving_write_snapshot(const char *path);
void saving_before_exec(void);

/* The program has called exit. Its destructors may empty what the chains run through, and close
 * standard error. `sp` is where its stack is live. */
void saving_note_exit_call(Addr sp);

/* Ends the recording. Gives a set of the OUTCOME flags. `free_libraries` can be NULL. */
int saving_write_last(void (*free_libraries)(void));
