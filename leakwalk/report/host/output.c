#include "report/host/output.h"

#include "core/saving/file.h"
#include "core/saving/gzip.h"

#include <errno.h>
#include <stdio.h>

static void write_bytes(Output *out, const void *data)
{
    const Array *bytes = data;

    out->write(out, bytes->elements, bytes->count);
}

const char *output_save(const char *path, const Array *bytes)
{
    const char *start = bytes->elements ?: "";
    /* pprof's format is gzip's already. */
    bool is_compressed = bytes->count >= 2 && memcmp(start, "\x1f\x8b", 2) == 0;

    file_settings.new_mode = 0666;
    if (path)
        return (is_compressed ? file_write_as_is : file_write)(path, write_bytes, bytes);
    bool written = fwrite(start, 1, bytes->count, stdout) == bytes->count;
    return fclose(stdout) == 0 && written ? NULL : g_strerror(errno);
}

void output_gzip(Output *out, const char *bytes, size_t count)
{
    Gzip *gzip = gzip_start(out);

    gzip_add(gzip, bytes, count);
    gzip_finish(gzip);
}
