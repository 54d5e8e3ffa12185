/* A buffered Output to a descriptor, and what else files and scratch files share. */
#pragma once

#include "core/saving/file_calls.h"
#include "core/saving/gzip.h"

typedef struct FileOutput {
    Output out;
    Output raw; /* Straight to the descriptor. */
    Gzip *gzip; /* Between the two, or NULL. */
    int descriptor;
    int error;  /* The first. Nothing is written after it. */
    ULong size; /* Of what has been flushed. */
    size_t used;
    char buffer[GZIP_BLOCK_BYTES];
} FileOutput;

/* It has no descriptor yet. */
FileOutput *file_output_new(void);
void file_output_flush(FileOutput *file);

/* Flushes it for the last time, and ends its compression. */
void file_output_finish(FileOutput *file);

/* Makes a file call and keeps its error, unless there has been one. */
#define FILE_CALL(file, call) ((file)->error = (file)->error ?: file_planned_error() ?: (call))

/* If `out` is a file's, it will not be taken for whole. */
void file_output_spoil(Output *out, int error);

/* Closes and frees the file, without flushing it. Gives its first error, or 0. */
int file_output_close(FileOutput *file);

/* Ask before each call that writing needs. Gives the error that file_settings wants in its place,
 * or 0. */
int file_planned_error(void);

/* Makes a file beside a path, under a name that nothing there has. With no place for that name, it
 * removes it at once. */
int file_open_temporary(const char *beside_path, Opening opening, unsigned mode, int *descriptor,
                        const char **name);

/* A name in the same folder. Interned. */
const char *path_beside(const char *path, const char *name);

static inline const char *file_error_text(int error)
{
    return error ? host_error_text(error) : NULL;
}
