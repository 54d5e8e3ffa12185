#include "core/saving/file_output.h"

#include "core/base/text.h"
#include "core/saving/file_settings.h"

FileSettings file_settings = {.new_mode = 0644};

int file_planned_error(void)
{
    if (!file_settings.failing_call || ++file_settings.calls != file_settings.failing_call)
        return 0;
    print(platform_log(), "--debug-fail-write fails call %d.\n", file_settings.calls);
    return EIO;
}

static void write_raw(Output *raw, const char *bytes, size_t count)
{
    FileOutput *file = (FileOutput *)((char *)raw - offsetof(FileOutput, raw));

    for (size_t part = count; part && !FILE_CALL(file, host_write(file->descriptor, bytes, &part));
         part = count) {
        bytes += part;
        count -= part;
        file->size += part;
    }
}

void file_output_flush(FileOutput *file)
{
    if (file->gzip && !file->error)
        gzip_add(file->gzip, file->buffer, file->used);
    else
        write_raw(&file->raw, file->buffer, file->used);
    file->used = 0;
}

void file_output_finish(FileOutput *file)
{
    file_output_flush(file);
    if (file->gzip)
        gzip_finish(file->gzip);
    file->gzip = NULL;
}

static void write_buffered(Output *out, const char *bytes, size_t count)
{
    FileOutput *file = (FileOutput *)out;

    for (size_t part; count > 0; bytes += part, count -= part) {
        if (file->used == sizeof file->buffer)
            file_output_flush(file);
        part = MIN(count, sizeof file->buffer - file->used);
        memcpy(file->buffer + file->used, bytes, part);
        file->used += part;
    }
}

FileOutput *file_output_new(void)
{
    FileOutput *file = NEW(FileOutput);

    file->out.write = write_buffered;
    file->raw.write = write_raw;
    file->descriptor = -1;
    return file;
}

void file_output_spoil(Output *out, int error)
{
    FileOutput *file = (FileOutput *)out;

    if (out->write == write_buffered && !file->error)
        file->error = error;
}

int file_output_close(FileOutput *file)
{
    int closing = file->descriptor < 0 ? 0 : host_close(file->descriptor);
    int error = FILE_CALL(file, closing);

    platform_release(file);
    return error;
}

/* A name that is taken is left alone, since its writer may be at work. A pid would not set it
 * apart, as containers that share a folder have the same ones. */
int file_open_temporary(const char *beside_path, Opening opening, unsigned mode, int *descriptor,
                        const char **name)
{
    const char *path;
    unsigned number = 0;
    int error;

    do
        path = path_beside(beside_path, text_brief(".leakwalk.%u.tmp", ++number));
    while ((error = host_open(path, opening, mode, descriptor)) == EEXIST);
    if (name)
        *name = path;
    else if (!error)
        host_remove(path);
    return error;
}

const char *path_beside(const char *path, const char *name)
{
    return text_format("%s%s", text_intern_part(path, text_file_name(path) - path), name);
}
