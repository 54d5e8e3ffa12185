#include "report/host/output.h"

#include <errno.h>
#include <stdio.h>
#include <zlib.h>

/* Renaming would replace a device or a link, so those are written straight. */
const char *output_save(const char *path, const Array *bytes)
{
    const char *start = bytes->elements ?: "";
    GError *error = NULL;

    if (path && !g_file_test(path, G_FILE_TEST_IS_SYMLINK) &&
        (g_file_test(path, G_FILE_TEST_IS_REGULAR) || !g_file_test(path, G_FILE_TEST_EXISTS)))
        return g_file_set_contents(path, start, (gssize)bytes->count, &error) ? NULL
                                                                              : error->message;
    FILE *stream = path ? fopen(path, "wb") : stdout;
    if (!stream)
        return g_strerror(errno);
    bool written = fwrite(start, 1, bytes->count, stream) == bytes->count;
    return fclose(stream) == 0 && written ? NULL : g_strerror(errno);
}

void output_gzip(Output *out, const char *bytes, size_t count)
{
    enum { WITH_GZIP_HEADER = 16, USUAL_MEMORY = 8, PIECE_BYTES = 1 << 16 };
    z_stream stream = {.next_in = (Bytef *)bytes};
    int status = deflateInit2(&stream, Z_BEST_SPEED, Z_DEFLATED, MAX_WBITS + WITH_GZIP_HEADER,
                              USUAL_MEMORY, Z_DEFAULT_STRATEGY);

    while (status == Z_OK) {
        char piece[PIECE_BYTES];
        size_t left = bytes + count - (const char *)stream.next_in;

        stream.avail_in = MIN(left, UINT_MAX);
        stream.next_out = (Bytef *)piece;
        stream.avail_out = sizeof piece;
        status = deflate(&stream, stream.avail_in == left ? Z_FINISH : Z_NO_FLUSH);
        out->write(out, piece, sizeof piece - stream.avail_out);
    }
    if (status != Z_STREAM_END)
        fail("cannot compress the output: %s", zError(status));
    deflateEnd(&stream);
}
