/* Compresses to gzip's format (RFC 1951 and 1952), about as well as `gzip -1`. The tool cannot link
 * zlib, and a board may not have it. */
#pragma once

#include "core/base/output.h"

/* No match reaches outside its block, so give it pieces of at least this size. */
enum { GZIP_BLOCK_BYTES = 1 << 16 };

typedef struct Gzip Gzip;

Gzip *gzip_start(Output *out);
void gzip_add(Gzip *gzip, const char *bytes, size_t count);

/* Writes the end, and frees it. */
void gzip_finish(Gzip *gzip);
