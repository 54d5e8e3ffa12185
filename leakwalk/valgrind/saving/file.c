#include "core/saving/file.h"

#include "core/base/text.h"
#include "valgrind/confinement/held_files.h"
#include "valgrind/confinement/user_folder.h"
#include "valgrind/platform/chroot_paths.h"
#include "valgrind/platform/users.h"
#include "valgrind/saving/file_output.h"
#include "valgrind/saving/scratch.h"

typedef struct {
    FileWriter writer;
    const void *data;
} Content;

bool file_must_be_durable;
static Bool previous_is_gone;

/* Renaming onto a symbolic link would replace the link and not its file. */
static const HChar *follow_links(const HChar *path)
{
    enum { MOST_LINKS = 40 };
    static HChar target[VKI_PATH_MAX];

    for (Int i = 0; i < MOST_LINKS && path_read_link(path, target, sizeof target); i++)
        path = target[0] == '/' ? text_intern(target)
                                : text_format("%s/%s", VG_(dirname)(path), target);
    return text_intern(path);
}

bool file_exists(const HChar *path)
{
    return path_status(path, 0, &(struct vg_stat){0});
}

/* Standard output is a stream even when it has been sent to a file. */
bool file_is_stream(const HChar *path)
{
    static const HChar *const descriptors[] = {"/dev/std*", "/dev/fd/*", "/proc/*/fd/*", NULL};
    const HeldFile *held = held_file_find(text_intern(path));
    struct vg_stat status;

    if (held)
        return held->is_stream;
    return text_matches_any(path, descriptors) ||
           (path_status(path, 0, &status) && !VKI_S_ISREG(status.mode) &&
            !VKI_S_ISDIR(status.mode));
}

static Bool is_refusal(UWord error)
{
    return error == VKI_EACCES || error == VKI_EPERM;
}

static UWord try_to_open(const HChar *path, Int flags)
{
    SysRes opened = path_open(path, VKI_O_WRONLY | flags, 0600);

    if (!sr_isError(opened))
        VG_(close)((Int)sr_Res(opened));
    return error_of(opened);
}

static UWord open_output(const HChar *path, Int flags, Int mode, FileOutput **file)
{
    UWord error = file_output_planned_error();

    if (error)
        return error;
    SysRes opened = path_open(path, flags, mode);
    if (!sr_isError(opened))
        *file = file_output_new((Int)sr_Res(opened));
    return error_of(opened);
}

/* Through the descriptor that is held for it, if there is one. */
static UWord open_existing(const HChar *path, Int flags, FileOutput **file)
{
    const HeldFile *held = held_file_find(path);

    if (!held)
        return open_output(path, VKI_O_WRONLY | flags, 0, file);
    SysRes copy = VG_(dup)(held->descriptor);
    if (!sr_isError(copy))
        *file = file_output_new((Int)sr_Res(copy));
    return error_of(copy);
}

static const HChar *fresh_temporary(const HChar *path)
{
    const HChar *temporary = text_format("%s/.leakwalk.%d.tmp", VG_(dirname)(path), VG_(getpid)());

    path_remove(temporary);
    return temporary;
}

static UWord rename_file(const HChar *from_path, const HChar *to_path)
{
    PathInFolder from = path_in_folder(from_path);
    PathInFolder to = path_in_folder(to_path);

    return error_of(VG_(do_syscall)(__NR_renameat, from.folder, (UWord)from.name, to.folder,
                                    (UWord)to.name, 0, 0, 0, 0));
}

/* Rights that were meant for one group must not pass to another. */
static void copy_rights(FileOutput *file, const struct vg_stat *previous)
{
    Bool has_group = give_to(file->descriptor, previous->uid, previous->gid) ||
                     give_to(file->descriptor, NO_USER, previous->gid);
    UInt mode = previous->mode & (has_group ? 0777 : 0707);
    struct vg_stat status;

    /* FAT has one mode for all files, and refuses to change it. */
    if (VG_(fstat)(file->descriptor, &status) != 0 || (status.mode & 0777) != mode)
        file_output_call(file, __NR_fchmod, mode);
}

/* A rename is on the disk only once its folder is. Some folders cannot be read, or synced. */
static UWord sync_folder_of(const HChar *path)
{
    FileOutput *folder = NULL;
    UWord error = open_output(text_format("%s/.", VG_(dirname)(path)), VKI_O_RDONLY, 0, &folder);

    if (folder) {
        file_output_call(folder, __NR_fsync, 0);
        error = file_output_close(folder);
    }
    return is_refusal(error) || error == VKI_EINVAL ? 0 : error;
}

static UWord replace(const HChar *path, Content content)
{
    const HChar *temporary = fresh_temporary(path);
    struct vg_stat previous;
    Bool exists = path_status(path, 0, &previous);
    FileOutput *file = NULL;
    UWord error = exists ? try_to_open(path, 0) : 0;

    if (!error)
        error = open_output(temporary, VKI_O_WRONLY | VKI_O_CREAT | VKI_O_EXCL,
                            exists ? 0600 : 0644, &file);
    if (!file)
        return error;
    if (exists)
        copy_rights(file, &previous);
    content.writer(&file->out, content.data);
    file_output_flush(file);
    if (file_must_be_durable)
        file_output_call(file, __NR_fsync, 0);
    error = file_output_close(file) ?: file_output_planned_error() ?: rename_file(temporary, path);
    if (error) {
        path_remove(temporary);
        return error;
    }
    previous_is_gone = True;
    return file_must_be_durable ? sync_folder_of(path) : 0;
}

static void copy_scratch(Output *out, const void *scratch)
{
    scratch_copy((ScratchFile *)scratch, out);
}

static UWord overwrite_with(FileOutput *file, Content content)
{
    Int descriptor = descriptor_hide(VG_(dup)(file->descriptor));

    previous_is_gone = True;
    file_output_call(file, __NR_ftruncate, 0);
    file_output_call(file, __NR_lseek, 0);
    content.writer(&file->out, content.data);
    file_output_flush(file);
    if (file_must_be_durable)
        file_output_call(file, __NR_fsync, 0);
    UWord error = file_output_close(file);
    if (error)
        system_call(__NR_ftruncate, descriptor, 0, 0);
    VG_(close)(descriptor);
    return error;
}

/* For a file that is ours, though its folder is not. Making the content is slow and can fail, so
 * the file is touched only after that. */
static const HChar *overwrite(const HChar *path, Content content)
{
    ScratchFile *scratch = scratch_open(path);
    const HChar *problem = NULL;
    FileOutput *file = NULL;

    if (scratch) {
        content.writer(scratch_output(scratch), content.data);
        problem = scratch_error(scratch);
        content = (Content){copy_scratch, scratch};
    }
    if (!problem)
        problem = file_error_text(open_existing(path, 0, &file));
    if (file)
        problem = file_error_text(overwrite_with(file, content));
    scratch_close(scratch);
    return problem;
}

static UWord append(const HChar *path, Content content)
{
    FileOutput *file = NULL;
    UWord error = open_existing(path, VKI_O_APPEND, &file);

    if (!file)
        return error;
    content.writer(&file->out, content.data);
    return file_output_close(file);
}

const HChar *file_write(const HChar *path, FileWriter writer, const void *data)
{
    Content content = {writer, data};

    previous_is_gone = False;
    if (file_is_stream(path))
        return file_error_text(append(text_intern(path), content));
    path = follow_links(path);
    UWord error = replace(path, content);
    HeldFile *held = held_file_find(path);
    if (held)
        held->is_blank = False;
    /* A file that is mounted by itself, as in a container, is busy. */
    if ((is_refusal(error) || error == VKI_EBUSY) && (held || file_exists(path)))
        return overwrite(path, content);
    return file_error_text(error);
}

bool file_kept_previous(const HChar *path)
{
    struct vg_stat status;

    return !previous_is_gone && !file_is_stream(path) && path_status(path, 0, &status) &&
           status.size > 0;
}

static UWord try_folder_of(const HChar *path)
{
    const HChar *temporary = fresh_temporary(path);
    UWord error = try_to_open(temporary, VKI_O_CREAT | VKI_O_EXCL);

    path_remove(temporary);
    return error;
}

/* Trying a name that is not there yet finds those that the file system refuses. */
static UWord try_file(const HChar *path)
{
    UWord error = try_to_open(path, VKI_O_CREAT | VKI_O_EXCL);

    if (!error)
        path_remove(path);
    return error == VKI_EEXIST ? try_to_open(path, 0) : error;
}

/* Opening a pipe just to try it would end its reader's input. */
static UWord try_stream(const HChar *path)
{
    enum { MAY_WRITE = 2 };
    PathInFolder place = path_in_folder(path);

    return error_of(system_call(__NR_faccessat, place.folder, (UWord)place.name, MAY_WRITE));
}

const HChar *file_check_writable(const HChar *path)
{
    Bool is_stream = file_is_stream(path);

    path = is_stream ? text_intern(path) : follow_links(path);
    if (held_file_find(path))
        return NULL;
    return file_error_text(is_stream ? try_stream(path) : try_file(path));
}

const HChar *file_usable_path(const HChar *path)
{
    const HChar *folder = user_folder_find(path);

    return folder && file_check_writable(path) ? text_format("%s/%s", folder, text_file_name(path))
                                               : path;
}

void file_prepare(const HChar *path, UInt user)
{
    if (file_is_stream(path)) {
        held_file_add(path, True, user);
        return;
    }
    paths_keep_folder(text_intern(VG_(dirname)(path)));
    if (user != NO_USER) {
        held_file_add(path, False, user);
        user_folder_make(path, user);
    }
}

bool file_settle(const HChar *path, UInt user)
{
    if (user != NO_USER && !file_is_stream(path) && !try_folder_of(path)) {
        user_folder_withdraw(path, user);
        if (file_is_blank(path))
            path_remove(path);
    }
    return held_file_find(path) != NULL;
}

bool file_is_blank(const HChar *path)
{
    const HeldFile *held = held_file_find(path);

    return held && held->is_blank;
}
