#include "report/host/output.h"

#include <errno.h>
#include <stdio.h>
#include <zlib.h>

void file_printf(OutputFile *file, const HChar *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    g_string_append_vprintf(file->bytes, format, arguments);
    va_end(arguments);
}

/* Renaming would replace a device or a link, so those are written straight. */
const char *output_save(const char *path, const GString *bytes)
{
    GError *error = NULL;

    if (path && !g_file_test(path, G_FILE_TEST_IS_SYMLINK) &&
        (g_file_test(path, G_FILE_TEST_IS_REGULAR) || !g_file_test(path, G_FILE_TEST_EXISTS)))
        return g_file_set_contents(path, bytes->str, (gssize)bytes->len, &error) ? NULL
                                                                                 : error->message;
    FILE *stream = path ? fopen(path, "wb") : stdout;
    if (!stream)
        return g_strerror(errno);
    Bool written = fwrite(bytes->str, 1, bytes->len, stream) == bytes->len;
    return fclose(stream) == 0 && written ? NULL : g_strerror(errno);
}

void output_gzip(GString *packed, const GString *plain)
{
    enum { WITH_GZIP_HEADER = 16, USUAL_MEMORY = 8 };
    z_stream stream = {.next_in = (Bytef *)plain->str, .avail_in = plain->len};
    gsize start = packed->len;

    deflateInit2(&stream, Z_BEST_SPEED, Z_DEFLATED, MAX_WBITS + WITH_GZIP_HEADER, USUAL_MEMORY,
                 Z_DEFAULT_STRATEGY);
    stream.avail_out = deflateBound(&stream, plain->len);
    stream.next_out = (Bytef *)g_string_set_size(packed, start + stream.avail_out)->str + start;
    deflate(&stream, Z_FINISH);
    g_string_truncate(packed, start + stream.total_out);
    deflateEnd(&stream);
}
