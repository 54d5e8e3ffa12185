/* Writes a file whole or not at all. A regular file is replaced by renaming, so that a reader, a
 * crash or a full disk never meets half of one, and keeps its mode and owner. Where its folder
 * forbids that, it is overwritten from a whole copy, and emptied if that fails. A device or a pipe
 * is written straight. A link is followed, unless another user has left it in a shared folder. */
#pragma once

#include "core/base/output.h"
#include "core/saving/file_settings.h"

typedef void (*FileWriter)(Output *out, const void *data);

/* These give NULL, or what went wrong. The first compresses if file_is_compressed says so. */
const char *file_write(const char *path, FileWriter writer, const void *data);
const char *file_write_as_is(const char *path, FileWriter writer, const void *data);
const char *file_check_writable(const char *path);

/* Writes `to` with the bytes of a regular file, even while writes are diverted. */
const char *file_copy(const char *from, const char *to);

/* Whether it ends in .gz, or did before it got a number or .before-exec. */
bool file_is_compressed(const char *path);

/* After a write has failed: whether an earlier file is still there. */
bool file_kept_previous(const char *path);

/* The path itself if it can be written, or else its name in the host's spare folder, if any. */
const char *file_usable_path(const char *path);

/* Whether files can be made beside it. */
bool file_folder_is_writable(const char *path);

bool file_exists(const char *path);
bool file_is_stream(const char *path);

/* Whether it is a regular file with nothing in it. */
bool file_is_blank(const char *path);

/* Whether it is a name such as /dev/stdout. That is a stream even when it leads to a file. */
bool file_names_descriptor(const char *path);
