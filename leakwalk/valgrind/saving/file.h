/* Writes a file whole or not at all. A regular file is replaced by renaming, so that a reader, a
 * crash or a full disk never meets half of one, and keeps its mode and owner. Where its folder
 * forbids that, it is overwritten from a whole copy, and emptied if that fails. A device or a pipe
 * is written straight. Paths are absolute, and mean what they did at the start. */
#pragma once

#include "core/base/output.h"
#include "valgrind/platform/valgrind_api.h"

typedef void (*FileWriter)(Output *out, const void *data);

/* Whether a file must be on the disk before it replaces the last, to outlast a power cut. */
extern Bool file_must_be_durable;

/* Both give NULL, or what went wrong. */
const HChar *file_write(const HChar *path, FileWriter writer, const void *data);
const HChar *file_check_writable(const HChar *path);

/* After a write has failed: whether an earlier file is still there. */
Bool file_kept_previous(const HChar *path);

/* The path itself if it can be written, or else its name in the user's folder, if there is one. */
const HChar *file_usable_path(const HChar *path);

/* Call the first before the program changes its root or becomes `user`, which is NO_USER if it
 * stays who it is. The second gives up what has proved needless, and says if the file is held.
 * These three take interned paths. */
void file_prepare(const HChar *path, UInt user);
Bool file_settle(const HChar *path, UInt user);

/* Whether file_prepare has left an empty file there. */
Bool file_is_blank(const HChar *path);

Bool file_exists(const HChar *path);
Bool file_is_stream(const HChar *path);
