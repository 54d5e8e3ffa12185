/* The process that is observed, as /proc shows it. Nothing here stops it, or trusts it. */
#pragma once

#include "core/base/array.h"

extern struct Proc {
    int pid;
    int folder;
    /* Opened at once, since the process may later forbid that. Each is negative if it failed. */
    int memory, maps, pagemap;
    int memory_error;

    /* Under qemu-user, the program's addresses are these less `base`, up to `base + reach`. */
    ULong base, reach;
} proc;

/* False, with errno set, if there is no such process. */
bool proc_open(int pid, bool to_write);

/* Opens one of its files, to read. */
int proc_file(const char *format, ...) PRINTF_LIKE(1, 2);

/* What a file holds, until the next call in this thread. Empty if it cannot be read. */
const char *proc_text(const char *format, ...) PRINTF_LIKE(1, 2);

/* What follows "NAME:" in such a text, or "". */
const char *proc_field(const char *text, const char *name);

/* The first gives how many bytes from the start it has read. None is, once the process has ended or
 * has called exec. */
size_t proc_read_some(Addr start, void *to, size_t size);
bool proc_read(Addr start, void *to, size_t size);
bool proc_write(Addr start, const void *from, size_t size);

/* An Array of int, which the caller deletes. A first thread that has ended is among them. */
Array *proc_threads(void);

/* A thread's number in its own namespace. */
int proc_inner_id(int thread);

/* Whether a process has the same root folder as we have. */
bool proc_shares_root(int pid);

/* Whether it has ended or called exec. False if its memory could never be read. */
bool proc_is_gone(void);
