#include "valgrind/saving/file_output.h"

#include "core/base/containers.h"
#include "valgrind/options/options.h"

UWord file_output_planned_error(void)
{
    static Int calls;

    if (calls == options.failing_write || ++calls < options.failing_write)
        return 0;
    VG_(umsg)("--debug-fail-write fails call %d.\n", calls);
    return VKI_EIO;
}

/* A failed write can also raise a signal, which would kill the program for our fault. */
static void take_back_signal(UWord error)
{
    vki_sigset_t raised = {0};
    vki_siginfo_t info;

    if (error == VKI_EPIPE || error == VKI_EFBIG) {
        VG_(sigaddset)(&raised, error == VKI_EPIPE ? VKI_SIGPIPE : VKI_SIGXFSZ);
        VG_(sigtimedwait_zero)(&raised, &info);
    }
}

static UWord call(FileOutput *file, UWord number, UWord second, UWord third)
{
    if (file->error || (file->error = file_output_planned_error()))
        return 0;
    SysRes result = system_call(number, file->descriptor, second, third);
    file->error = error_of(result);
    take_back_signal(file->error);
    return file->error ? 0 : sr_Res(result);
}

void file_output_call(FileOutput *file, UWord number, UWord argument)
{
    call(file, number, argument, 0);
}

void file_output_flush(FileOutput *file)
{
    Int done = 0;

    while (done < file->used && !file->error)
        done += (Int)call(file, __NR_write, (UWord)(file->buffer + done), file->used - done);
    file->size += done;
    file->used = 0;
}

static void write_to_file(Output *out, const char *bytes, size_t count)
{
    FileOutput *file = (FileOutput *)out;

    for (size_t part; count > 0; bytes += part, count -= part) {
        if (file->used == sizeof file->buffer)
            file_output_flush(file);
        part = MIN(count, sizeof file->buffer - file->used);
        VG_(memcpy)(file->buffer + file->used, bytes, part);
        file->used += (Int)part;
    }
}

FileOutput *file_output_new(Int descriptor)
{
    FileOutput *file = NEW(FileOutput);

    file->out.write = write_to_file;
    file->descriptor = descriptor;
    return file;
}

void file_output_spoil(Output *out, UWord error)
{
    FileOutput *file = (FileOutput *)out;

    if (out->write == write_to_file && !file->error)
        file->error = error;
}

UWord file_output_close(FileOutput *file)
{
    file_output_flush(file);
    UWord closing = error_of(system_call(__NR_close, file->descriptor, 0, 0));
    UWord error = file->error ?: closing ?: file_output_planned_error();

    VG_(free)(file);
    return error;
}

const HChar *file_error_text(UWord error)
{
    enum { NAME_TOO_LONG = 36, OVER_QUOTA = 122 }; /* The core has no text for these. */

    return !error                   ? NULL
           : error == NAME_TOO_LONG ? "File name too long"
           : error == OVER_QUOTA    ? "Disk quota exceeded"
                                    : VG_(strerror)(error);
}
