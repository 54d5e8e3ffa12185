/* A buffered Output to a descriptor, and the system calls on an output file. */
#pragma once

#include "core/base/output.h"
#include "valgrind/platform/valgrind_api.h"

typedef struct {
    Output out;
    Int descriptor;
    UWord error; /* The first. Nothing is written after it. */
    ULong size;  /* Of what has been flushed. */
    Int used;
    HChar buffer[1 << 16];
} FileOutput;

FileOutput *file_output_new(Int descriptor);
void file_output_flush(FileOutput *file);

/* Makes a system call on the descriptor and keeps its error, unless there has been one. */
void file_output_call(FileOutput *file, UWord number, UWord argument);

/* If `out` is a file's, it will not be taken for whole. */
void file_output_spoil(Output *out, UWord error);

/* Closes and frees the file. Gives its first error, or 0. */
UWord file_output_close(FileOutput *file);

/* Ask before each system call that writing needs. Gives the error that --debug-fail-write wants in
 * its place, or 0. */
UWord file_output_planned_error(void);

/* NULL for 0. */
const HChar *file_error_text(UWord error);

static inline UWord error_of(SysRes result)
{
    return sr_isError(result) ? sr_Err(result) : 0;
}
