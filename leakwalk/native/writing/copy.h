/* Copies the process, so that the files are written and the heap is walked while the program runs
 * on. The copy is a child that sends no SIGCHLD, and that wait does not give to the program. */
#pragma once

#include "core/base/types.h"

typedef struct {
    int (*work)(void *data); /* Runs in the copy, with signals blocked. Gives its exit status. */
    void *data;
    bool needs_registers;
    Addr sp;         /* Where the calling thread's live stack starts, if not here. Or 0. */
    int idle_thread; /* One of our own, which need not be stopped. Or 0. */
} CopyJob;

/* The caller has halted the threads. Gives the copy's number, or else -1 and errno. */
int copy_start(CopyJob job);

enum { COPY_RUNNING = -1, COPY_FAILED = 255 };

/* Gives its exit status, COPY_FAILED, or if it need not wait COPY_RUNNING. */
int copy_finish(int copy, bool waits);
