#include "valgrind/saving/scratch.h"

#include "core/base/text.h"
#include "valgrind/saving/file.h"

extern Int VG_(fd_hard_limit);

enum { BUFFER_BYTES = 1 << 16 };

struct ScratchFile {
    Output out;
    Int descriptor;
    UWord error;
    Int used;
    OffT size;
    HChar buffer[BUFFER_BYTES];
};

static void flush(ScratchFile *file)
{
    for (Int done = 0; done < file->used && !file->error;) {
        Int written = VG_(write)(file->descriptor, file->buffer + done, file->used - done);

        if (written < 0) {
            file->error = -written;
        } else {
            done += written;
            file->size += written;
        }
    }
    file->used = 0;
}

static void write_to_scratch(Output *out, const char *bytes, size_t count)
{
    ScratchFile *file = (ScratchFile *)out;

    for (size_t part; count > 0; bytes += part, count -= part) {
        if (file->used == BUFFER_BYTES)
            flush(file);
        part = MIN(count, (size_t)(BUFFER_BYTES - file->used));
        VG_(memcpy)(file->buffer + file->used, bytes, part);
        file->used += (Int)part;
    }
}

static Int open_in(const HChar *folder)
{
    enum { DUPLICATE_AND_CLOSE_ON_EXEC = 1030 };
    const HChar *path = text_format("%s/.leakwalk.%d.scratch", folder, VG_(getpid)());
    Int opened = VG_(fd_open)(path, VKI_O_RDWR | VKI_O_CREAT | VKI_O_EXCL, 0600);

    if (opened < 0)
        return -1;
    VG_(unlink)(path);
    SysRes hidden =
        system_call(__NR_fcntl, opened, DUPLICATE_AND_CLOSE_ON_EXEC, VG_(fd_hard_limit));
    VG_(close)(opened);
    return sr_isError(hidden) ? -1 : (Int)sr_Res(hidden);
}

ScratchFile *scratch_open(const HChar *beside_path)
{
    Int descriptor =
        beside_path && !file_is_stream(beside_path) ? open_in(VG_(dirname)(beside_path)) : -1;

    if (descriptor < 0 && (descriptor = open_in(VG_(tmpdir)())) < 0)
        return NULL;
    ScratchFile *file = NEW(ScratchFile);
    file->out.write = write_to_scratch;
    file->descriptor = descriptor;
    return file;
}

Output *scratch_output(ScratchFile *file)
{
    return &file->out;
}

const HChar *scratch_error(ScratchFile *file)
{
    flush(file);
    return file->error ? VG_(strerror)(file->error) : NULL;
}

extern SysRes VG_(pread)(Int descriptor, void *buffer, Int count, OffT offset);

const HChar *scratch_copy(ScratchFile *file, Output *to)
{
    flush(file);
    for (OffT done = 0; done < file->size && !file->error;) {
        SysRes got = VG_(pread)(file->descriptor, file->buffer,
                                (Int)MIN(file->size - done, BUFFER_BYTES), done);

        if (sr_isError(got) || sr_Res(got) == 0) {
            file->error = sr_isError(got) ? sr_Err(got) : VKI_EIO;
        } else {
            to->write(to, file->buffer, sr_Res(got));
            done += (OffT)sr_Res(got);
        }
    }
    return scratch_error(file);
}

void scratch_close(ScratchFile *file)
{
    if (file) {
        VG_(close)(file->descriptor);
        VG_(free)(file);
    }
}
