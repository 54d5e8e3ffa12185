/* The process that is observed, as /proc shows it. Nothing here stops it, or trusts it. */
#pragma once

#include "core/base/array.h"

/* A core file, which can stand for the process's memory, mappings and files. */
typedef struct {
    size_t (*read_some)(Addr start, void *to, size_t size);
    bool (*has_data)(Addr page); /* Whether the core has that page, and it is not all zeros. */
    int (*open_file)(const char *path); /* Negative unless it is the one that was mapped. */
    const Array *regions;
} CoreCalls;

extern struct Proc {
    int pid;
    int folder;
    /* Opened at once, since the process may later forbid that. Each is negative if it failed. */
    int memory, maps, pagemap;
    int memory_error;

    /* Under qemu-user, the program's addresses are these less `base`, up to `base + reach`. */
    ULong base, reach;

    bool reads_directly;

    const CoreCalls *core; /* Or NULL. With one, there is no folder. */
} proc;

/* To read by its number copies each byte once and not twice. The caller must know that the number
 * has not come to be another's. It is not done if a filter of ours could forbid the call. */
void proc_read_directly(bool is_wanted);

/* False, with errno set, if there is no such process. */
bool proc_open(int pid, bool to_write);

/* Opens one of its files, to read. */
int proc_file(const char *format, ...) PRINTF_LIKE(1, 2);

/* Opens a regular file, which must have this inode unless that is 0. Its name comes from the
 * process, and to open a device could have effects. */
int proc_open_regular(int folder, const char *path, ULong inode);

/* The same for a path that the process would use, from its root. Negative for a core. */
int proc_open_own_file(const char *path);

/* What a file holds, until the next call in this thread. Empty if it cannot be read. */
const char *proc_text(const char *format, ...) PRINTF_LIKE(1, 2);

/* What follows "NAME:" in such a text, or "". */
const char *proc_field(const char *text, const char *name);

/* The same for one that is in kB. */
ULong proc_bytes_field(const char *text, const char *name);

/* A number from its stat file, by the count of proc(5), from 4 on. 0 if it cannot be read. */
ULong proc_stat_field(unsigned number);

/* The first gives how many bytes from the start it has read. None is, once the process has ended or
 * has called exec. */
size_t proc_read_some(Addr start, void *to, size_t size);
bool proc_read(Addr start, void *to, size_t size);
bool proc_write(Addr start, const void *from, size_t size);

/* An Array of int, which the caller deletes. A first thread that has ended is among them. */
Array *proc_threads(void);

/* How often it has left the processor, and its letter as ps shows it, or 0 if it is gone. */
ULong proc_thread_switches(int id);
char proc_thread_state(int id);

/* A thread's number in its own namespace. */
int proc_inner_id(int thread);

/* Whether a process has the same root folder as we have. */
bool proc_shares_root(int pid);

/* Whether it has ended or called exec. False if its memory could never be read. */
bool proc_is_gone(void);
