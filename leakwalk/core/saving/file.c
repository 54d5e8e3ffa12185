#include "core/saving/file.h"

#include "core/base/text.h"
#include "core/saving/file_output.h"
#include "core/saving/scratch.h"

enum { KIND_BITS = 0170000, KIND_FOLDER = 0040000, KIND_REGULAR = 0100000, KIND_LINK = 0120000 };

typedef struct {
    FileWriter writer;
    const void *data;
    bool is_compressed;
} Content;

/* Where a path leads. */
typedef struct {
    const char *path;
    const char *problem; /* Why its links cannot be followed. */
    FileStatus status;   /* Its mode is 0 if nothing is there. */
    bool is_stream;
} Target;

static bool previous_is_gone;

bool file_names_descriptor(const char *path)
{
    static const char *const names[] = {"/dev/std*", "/dev/fd/*", "/proc/*/fd/*", NULL};

    return text_matches_any(path, names);
}

/* The rule of Linux's fs.protected_symlinks, which cannot see the links that we read ourselves. */
static bool may_follow(const char *link, unsigned owner)
{
    enum { STICKY_AND_OPEN = 01002 };
    FileStatus folder;

    return owner == host_effective_user() ||
           (!host_status(path_beside(link, "."), &folder) &&
            ((folder.mode & STICKY_AND_OPEN) != STICKY_AND_OPEN || folder.user == owner));
}

/* Renaming onto a symbolic link would replace the link and not its file. */
static Target target_of(const char *path)
{
    enum { MOST_LINKS = 40 };

    for (unsigned links = 0; links <= MOST_LINKS; links++) {
        FileStatus status;

        if (file_names_descriptor(path))
            return (Target){path, .is_stream = true};
        if (host_status(path, &status))
            return (Target){.path = path};
        unsigned kind = status.mode & KIND_BITS;
        if (kind != KIND_LINK)
            return (Target){path, NULL, status, kind != KIND_REGULAR && kind != KIND_FOLDER};
        if (!may_follow(path, status.user))
            return (Target){path,
                            .problem = "It leads through another user's link in a shared folder"};
        const char *next = host_link_target(path);
        if (next)
            path = *next == '/' ? next : path_beside(path, next);
    }
    return (Target){path, .problem = "Too many levels of symbolic links"};
}

bool file_exists(const char *path)
{
    return target_of(path).status.mode != 0;
}

bool file_is_stream(const char *path)
{
    return target_of(path).is_stream;
}

bool file_is_blank(const char *path)
{
    FileStatus status = target_of(path).status;

    return (status.mode & KIND_BITS) == KIND_REGULAR && !status.size;
}

bool file_kept_previous(const char *path)
{
    Target target = target_of(path);

    return !previous_is_gone && !target.is_stream && target.status.size > 0;
}

bool file_is_compressed(const char *path)
{
    for (const char *at = text_file_name(path); (at = strstr(at, ".gz"));) {
        at += strlen(".gz");
        if (!*at || (*at == '.' && is_digit(at[1])) || text_starts_with(at, ".before-exec"))
            return true;
    }
    return false;
}

static bool is_refusal(int error)
{
    return error == EACCES || error == EPERM;
}

static int try_to_open(const char *path, Opening opening)
{
    int descriptor;
    int error = host_open(path, opening, 0600, &descriptor);

    if (!error)
        host_close(descriptor);
    return error;
}

static FileOutput *open_output(const char *path, Opening opening)
{
    FileOutput *file = file_output_new();

    FILE_CALL(file, host_open(path, opening, 0, &file->descriptor));
    return file;
}

/* Closes the file. */
static int fill(FileOutput *file, Content content, bool is_durable)
{
    if (!file->error) {
        file->gzip = content.is_compressed ? gzip_start(&file->raw) : NULL;
        content.writer(&file->out, content.data);
        file_output_finish(file);
    }
    if (is_durable)
        FILE_CALL(file, host_sync(file->descriptor));
    return file_output_close(file);
}

/* Rights that were meant for one group must not pass to another. Many services' filters kill for
 * a change of owner, so none is asked for without need. */
static void copy_rights(FileOutput *file, const char *path, FileStatus previous)
{
    FileStatus status;
    bool has_status = !host_status(path, &status);
    bool has_group =
        (has_status && status.user == previous.user && status.group == previous.group) ||
        !host_set_owner(file->descriptor, previous.user, previous.group) ||
        !host_set_owner(file->descriptor, SAME_ID, previous.group);
    unsigned mode = previous.mode & (has_group ? 0777 : 0707);

    /* FAT has one mode for all files, and refuses to change it. */
    if (!has_status || (status.mode & 0777) != mode)
        FILE_CALL(file, host_set_mode(file->descriptor, mode));
}

/* A rename is on the disk only once its folder is. Some folders cannot be read, or synced. */
static int sync_folder_of(const char *path)
{
    FileOutput *folder = open_output(path_beside(path, "."), OPEN_TO_SYNC);

    FILE_CALL(folder, host_sync(folder->descriptor));
    int error = file_output_close(folder);
    return is_refusal(error) || error == EINVAL ? 0 : error;
}

static int replace(Target target, Content content)
{
    bool exists = target.status.mode;
    FileOutput *file = file_output_new();
    const char *temporary = NULL;

    file->error = exists ? try_to_open(target.path, OPEN_TO_TRY) : 0;
    FILE_CALL(file,
              file_open_temporary(target.path, OPEN_NEW, exists ? 0600 : file_settings.new_mode,
                                  &file->descriptor, &temporary));
    if (file->error)
        return file_output_close(file);
    if (exists)
        copy_rights(file, temporary, target.status);

    int error = fill(file, content, file_settings.is_durable)
                    ?: file_planned_error() ?: host_rename(temporary, target.path);
    if (error) {
        host_remove(temporary);
        return error;
    }
    previous_is_gone = true;
    return file_settings.is_durable ? sync_folder_of(target.path) : 0;
}

static int overwrite_with(const char *path, Content content)
{
    FileOutput *file = open_output(path, OPEN_TO_OVERWRITE);
    int descriptor;

    if (file->error)
        return file_output_close(file);
    previous_is_gone = true;
    FILE_CALL(file, host_empty(file->descriptor));

    int error = fill(file, content, file_settings.is_durable);
    if (error && !host_open(path, OPEN_TO_OVERWRITE, 0, &descriptor)) {
        host_empty(descriptor);
        host_close(descriptor);
    }
    return error;
}

static void copy_scratch(Output *out, const void *scratch)
{
    scratch_copy((ScratchFile *)scratch, out);
}

/* For a file that is ours, though its folder is not. Making the content is slow and can fail, so
 * the file is touched only after that. */
static const char *overwrite(const char *path, Content content)
{
    ScratchFile *scratch = scratch_open(path);
    const char *problem = NULL;

    if (scratch) {
        content.writer(scratch_output(scratch), content.data);
        problem = scratch_error(scratch);
        content = (Content){copy_scratch, scratch, content.is_compressed};
    }
    if (!problem)
        problem = file_error_text(overwrite_with(path, content));
    scratch_close(scratch);
    return problem;
}

static const char *write_file(const char *path, Content content)
{
    Target target = target_of(path);

    previous_is_gone = false;
    if (target.problem)
        return target.problem;
    if (target.is_stream) {
        Opening opening = file_names_descriptor(target.path) ? OPEN_DESCRIPTOR : OPEN_STREAM;

        return file_error_text(fill(open_output(target.path, opening), content, false));
    }
    int error = replace(target, content);
    /* A file that is mounted by itself, as in a container, is busy. */
    if ((is_refusal(error) || error == EBUSY) && target.status.mode)
        return overwrite(target.path, content);
    return file_error_text(error);
}

static const char *write_content(const char *path, Content content)
{
    if (!file_settings.diverted)
        return write_file(path, content);
    content.writer(file_settings.diverted, content.data);
    return NULL;
}

const char *file_write(const char *path, FileWriter writer, const void *data)
{
    return write_content(path, (Content){writer, data, file_is_compressed(path)});
}

const char *file_write_as_is(const char *path, FileWriter writer, const void *data)
{
    return write_content(path, (Content){writer, data, false});
}

/* The source is read as a scratch file that is already full. */
const char *file_copy(const char *from, const char *to)
{
    Target source = target_of(from);

    if (source.problem)
        return source.problem;

    ScratchFile *file = open_output(source.path, OPEN_TO_READ);

    file->size = source.status.size;

    const char *problem =
        scratch_error(file) ?: write_file(to, (Content){copy_scratch, file, false});

    file_output_close(file);
    return problem;
}

/* Opening a pipe just to try it would end its reader's input. Trying a name that is not there yet
 * finds those that the file system refuses. */
const char *file_check_writable(const char *path)
{
    Target target = target_of(path);

    if (target.problem || target.is_stream)
        return target.problem ?: file_error_text(host_may_write(target.path));
    int error = target.status.mode ? EEXIST : try_to_open(target.path, OPEN_NEW);
    if (!error)
        host_remove(target.path);
    return file_error_text(error == EEXIST ? try_to_open(target.path, OPEN_TO_OVERWRITE) : error);
}

bool file_folder_is_writable(const char *path)
{
    int descriptor;

    if (file_open_temporary(path, OPEN_NEW, 0600, &descriptor, NULL))
        return false;
    host_close(descriptor);
    return true;
}

const char *file_usable_path(const char *path)
{
    const char *folder = host_spare_folder(path);

    return folder && file_check_writable(path) ? text_format("%s/%s", folder, text_file_name(path))
                                               : path;
}
