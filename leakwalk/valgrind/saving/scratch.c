#include "valgrind/saving/scratch.h"

#include "core/base/text.h"
#include "valgrind/confinement/user_folder.h"
#include "valgrind/platform/chroot_paths.h"
#include "valgrind/saving/file_output.h"

struct ScratchFile {
    FileOutput *output;
};

static Int open_in(const HChar *folder)
{
    if (!folder)
        return -1;
    const HChar *path = text_format("%s/.leakwalk.%d.scratch", folder, VG_(getpid)());
    SysRes opened = path_open(path, VKI_O_RDWR | VKI_O_CREAT | VKI_O_EXCL, 0600);

    if (!sr_isError(opened))
        path_remove(path);
    return descriptor_hide(opened);
}

ScratchFile *scratch_open(const HChar *beside_path)
{
    Int descriptor = -1;

    /* /dev is no place for a large file, even if root can make one there. */
    if (beside_path && !text_starts_with(beside_path, "/dev/") &&
        (descriptor = open_in(VG_(dirname)(beside_path))) < 0)
        descriptor = open_in(user_folder_find(beside_path));
    if (descriptor < 0 && (descriptor = open_in(VG_(tmpdir)())) < 0)
        return NULL;
    ScratchFile *file = NEW(ScratchFile);
    file->output = file_output_new(descriptor);
    return file;
}

Output *scratch_output(ScratchFile *file)
{
    return &file->output->out;
}

const HChar *scratch_error(ScratchFile *file)
{
    file_output_flush(file->output);
    return file_error_text(file->output->error);
}

/* Into the buffer. preadv takes its offset as two words on every target, as pread does not. */
static SizeT read_at(FileOutput *file, ULong offset)
{
    struct vki_iovec piece = {file->buffer, MIN(file->size - offset, sizeof file->buffer)};

    if ((file->error = file_output_planned_error()))
        return 0;
    SysRes got = VG_(do_syscall)(__NR_preadv, file->descriptor, (UWord)&piece, 1, (UWord)offset,
                                 sizeof(UWord) == 4 ? offset >> 32 : 0, 0, 0, 0);
    file->error = sr_isError(got) ? sr_Err(got) : sr_Res(got) ? 0 : VKI_EIO;
    return file->error ? 0 : sr_Res(got);
}

const HChar *scratch_copy(ScratchFile *file, Output *to)
{
    FileOutput *from = file->output;

    file_output_flush(from);
    for (ULong done = 0; done < from->size && !from->error;) {
        SizeT count = read_at(from, done);

        to->write(to, from->buffer, count);
        done += count;
    }
    file_output_spoil(to, from->error);
    return file_error_text(from->error);
}

/* What is still in the buffer is dropped, since the file may be the parent's. */
void scratch_close(ScratchFile *file)
{
    if (file) {
        VG_(close)(file->output->descriptor);
        VG_(free)(file->output);
        VG_(free)(file);
    }
}
