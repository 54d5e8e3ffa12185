#include "core/saving/scratch.h"

#include "core/base/text.h"
#include "core/saving/file_output.h"

static bool open_beside(ScratchFile *file, const char *path)
{
    return !file_open_temporary(path, OPEN_SCRATCH, 0600, &file->descriptor, NULL);
}

static bool open_in(ScratchFile *file, const char *folder)
{
    return folder && open_beside(file, text_format("%s/", folder));
}

ScratchFile *scratch_open(const char *beside_path)
{
    ScratchFile *file = file_output_new();

    /* /dev is no place for a large file, even if root can make one there. */
    if (beside_path && !text_starts_with(beside_path, "/dev/") &&
        (open_beside(file, beside_path) || open_in(file, host_spare_folder(beside_path))))
        return file;
    if (open_in(file, host_spare_folder(NULL)))
        return file;
    platform_release(file);
    return NULL;
}

Output *scratch_output(ScratchFile *file)
{
    return &file->out;
}

const char *scratch_error(ScratchFile *file)
{
    file_output_flush(file);
    return file_error_text(file->error);
}

const char *scratch_copy(ScratchFile *file, Output *to)
{
    file_output_flush(file);
    for (ULong done = 0; done < file->size;) {
        size_t count = MIN(file->size - done, sizeof file->buffer);

        if (FILE_CALL(file, host_read_at(file->descriptor, done, file->buffer, &count)
                                ?: count ? 0
                                         : EIO))
            break;
        to->write(to, file->buffer, count);
        done += count;
    }
    file_output_spoil(to, file->error);
    return file_error_text(file->error);
}

/* What is still in the buffer is dropped, since the file may be the parent's. */
void scratch_close(ScratchFile *file)
{
    if (file)
        host_close(file->descriptor);
    platform_release(file);
}
