/* Writes a file whole or not at all. A regular file is replaced by renaming, so that a reader, a
 * crash or a full disk never meets half of one. A device or a pipe is written straight. */
#pragma once

#include "core/base/output.h"
#include "valgrind/platform/valgrind_api.h"

typedef void (*FileWriter)(Output *out, const void *data);

/* Whether a file must be on the disk before it replaces the last, to outlast a power cut. */
extern Bool file_must_be_durable;

/* Both give NULL, or what went wrong. */
const HChar *file_write(const HChar *path, FileWriter writer, const void *data);
const HChar *file_check_writable(const HChar *path);

Bool file_exists(const HChar *path);
Bool file_is_stream(const HChar *path);
