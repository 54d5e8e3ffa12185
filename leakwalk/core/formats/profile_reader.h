/* Reads a profile file of any version so far. Whatever the bytes are, it either refuses them or
 * gives a profile that every answer and writer can take. */
#pragma once

#include "core/formats/profile_file.h"

/* Both give NULL, or what is wrong with the file, to follow its name. The first needs only the
 * file's start, since a foreign one may have no end. */
const char *profile_check_start(const char *bytes, size_t length);
const char *profile_read(const char *bytes, size_t length, ProfileFile *file);
