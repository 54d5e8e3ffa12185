/* Writes a file whole or not at all. A regular file is replaced by renaming, so that a reader, a
 * crash or a full disk never meets half of one, and keeps its mode and owner. Where its folder
 * forbids that, it is overwritten from a whole copy, and emptied if that fails. A device or a pipe
 * is written straight. Paths are absolute, and mean what they did at the start. */
#pragma once

#include "core/base/output.h"

typedef void (*FileWriter)(Output *out, const void *data);

/* Whether a file must be on the disk before it replaces the last, to outlast a power cut. */
extern bool file_must_be_durable;

/* Both give NULL, or what went wrong. */
const char *file_write(const char *path, FileWriter writer, const void *data);
const char *file_check_writable(const char *path);

/* After a write has failed: whether an earlier file is still there. */
bool file_kept_previous(const char *path);

/* The path itself if it can be written, or else its name in the user's folder, if there is one. */
const char *file_usable_path(const char *path);

/* Call the first before the program changes its root or becomes `user`, which is NO_USER if it
 * stays who it is. The second gives up what has proved needless, and says if the file is held.
 * These three take interned paths. */
void file_prepare(const char *path, unsigned user);
bool file_settle(const char *path, unsigned user);

/* Whether file_prepare has left an empty file there. */
bool file_is_blank(const char *path);

bool file_exists(const char *path);
bool file_is_stream(const char *path);
