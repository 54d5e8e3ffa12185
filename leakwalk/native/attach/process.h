/* The process that is attached to, as /proc shows it. Nothing here stops it. */
#pragma once

#include <stdio.h>
#include <sys/types.h>

#include "core/base/types.h"

/* Prints "leakwalk: cannot attach to process PID: " and the reason, and exits with 1. */
_Noreturn void refuse(const char *format, ...) PRINTF_LIKE(1, 2);

/* Refuses a process that does not exist, is not ours to trace, or has another architecture. */
void process_open(pid_t pid);

/* Explains the errno of a failed attempt to trace it. */
_Noreturn void process_refuse_tracing(int error);

/* These fail once it has ended or called exec. */
bool process_read(void *to, Addr from, size_t size);
bool process_write(Addr to, const void *from, size_t size);

/* Opens a file in /proc/PID, or gives NULL. */
FILE *process_file(const char *format, ...) PRINTF_LIKE(1, 2);

/* A value of its auxiliary vector, or 0. */
Addr process_auxiliary(Addr type);

/* The text of a field in a thread's status file, until the next call. It is empty if there is none.
 */
const char *process_status(pid_t thread, const char *field);

typedef struct {
    Addr start, end;
    ULong inode; /* 0 if it maps no file. */
    bool is_code;
} Mapping;

/* The next line of its `maps` file. */
bool process_next_mapping(FILE *maps, Mapping *mapping);

/* All zeros if there is none. */
Mapping process_mapping_at(Addr address);
