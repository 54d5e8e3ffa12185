#include "valgrind/saving/file.h"

#include "core/base/text.h"

enum { BUFFER_BYTES = 1 << 16, FILE_MODE = 0644 };

typedef struct {
    Output out;
    Int descriptor;
    UWord error; /* The first. Nothing is written after it. */
    Int used;
    HChar buffer[BUFFER_BYTES];
} OutputFile;

Bool file_must_be_durable;

static void note_error(OutputFile *file, SysRes result)
{
    if (sr_isError(result) && !file->error)
        file->error = sr_Err(result);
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

static void flush(OutputFile *file)
{
    for (Int done = 0; done < file->used && !file->error;) {
        SysRes written = system_call(__NR_write, file->descriptor, (UWord)(file->buffer + done),
                                     file->used - done);

        note_error(file, written);
        take_back_signal(file->error);
        done += (Int)sr_Res(written);
    }
    file->used = 0;
}

static void write_to_file(Output *out, const char *bytes, size_t count)
{
    OutputFile *file = (OutputFile *)out;

    for (size_t part; count > 0; bytes += part, count -= part) {
        if (file->used == BUFFER_BYTES)
            flush(file);
        part = MIN(count, (size_t)(BUFFER_BYTES - file->used));
        VG_(memcpy)(file->buffer + file->used, bytes, part);
        file->used += (Int)part;
    }
}

Bool file_exists(const HChar *path)
{
    struct vg_stat status;

    return !sr_isError(VG_(stat)(path, &status));
}

/* Standard output is a stream even when it has been sent to a file. */
Bool file_is_stream(const HChar *path)
{
    static const HChar *const descriptors[] = {"/dev/std*", "/dev/fd/*", "/proc/*/fd/*", NULL};
    struct vg_stat status;

    return text_matches_any(path, descriptors) ||
           (!sr_isError(VG_(stat)(path, &status)) && !VKI_S_ISREG(status.mode) &&
            !VKI_S_ISDIR(status.mode));
}

/* Renaming onto a symbolic link would replace the link and not its file. */
static const HChar *follow_links(const HChar *path)
{
    enum { MOST_LINKS = 40 };
    static HChar target[VKI_PATH_MAX];
    SSizeT length;

    for (Int i = 0; i < MOST_LINKS && (length = VG_(readlink)(path, target, sizeof target - 1)) > 0;
         i++) {
        target[length] = '\0';
        path = target[0] == '/' ? text_intern(target)
                                : text_format("%s/%s", VG_(dirname)(path), target);
    }
    return path;
}

static UWord open_and_write(const HChar *path, Int flags, FileWriter writer, const void *data)
{
    SysRes opened = VG_(open)(path, VKI_O_WRONLY | VKI_O_LARGEFILE | flags, FILE_MODE);

    if (sr_isError(opened))
        return sr_Err(opened);
    OutputFile *file = NEW(OutputFile);
    file->out.write = write_to_file;
    file->descriptor = (Int)sr_Res(opened);
    if (writer)
        writer(&file->out, data);
    flush(file);
    if (file_must_be_durable && (flags & VKI_O_EXCL))
        note_error(file, system_call(__NR_fsync, file->descriptor, 0, 0));
    note_error(file, system_call(__NR_close, file->descriptor, 0, 0));

    UWord error = file->error;
    VG_(free)(file);
    return error;
}

/* With no writer, only tries. */
static UWord replace(const HChar *path, FileWriter writer, const void *data)
{
    const HChar *temporary = text_format("%s/.leakwalk.%d.tmp", VG_(dirname)(path), VG_(getpid)());
    UWord error = file_exists(path) ? open_and_write(path, 0, NULL, NULL) : 0;

    if (error)
        return error;
    VG_(unlink)(temporary);
    error = open_and_write(temporary, VKI_O_CREAT | VKI_O_EXCL, writer, data);
    if (error == VKI_EACCES && file_exists(path)) /* The file is ours, though its folder is not. */
        return writer ? open_and_write(path, VKI_O_TRUNC, writer, data) : 0;

    /* Trying a name that is not there yet finds those that the file system refuses. */
    if (!error && (writer || !file_exists(path))) {
        SysRes renamed = VG_(do_syscall)(__NR_renameat, VKI_AT_FDCWD, (UWord)temporary,
                                         VKI_AT_FDCWD, (UWord)path, 0, 0, 0, 0);

        error = sr_isError(renamed) ? sr_Err(renamed) : 0;
        if (!error && !writer)
            VG_(unlink)(path);
    }
    VG_(unlink)(temporary);
    return error;
}

static const HChar *describe(UWord error)
{
    enum { NAME_TOO_LONG = 36 }; /* The core has no text for it. */

    return !error ? NULL : error == NAME_TOO_LONG ? "File name too long" : VG_(strerror)(error);
}

const HChar *file_write(const HChar *path, FileWriter writer, const void *data)
{
    if (file_is_stream(path))
        return describe(open_and_write(path, VKI_O_APPEND, writer, data));
    return describe(replace(follow_links(path), writer, data));
}

/* Opening a pipe just to try it would end its reader's input. */
const HChar *file_check_writable(const HChar *path)
{
    if (file_is_stream(path))
        return describe(VG_(access)(path, False, True, False) ? VKI_EACCES : 0);
    return describe(replace(follow_links(path), NULL, NULL));
}
