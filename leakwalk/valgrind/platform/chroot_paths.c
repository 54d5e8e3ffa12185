#include "valgrind/platform/chroot_paths.h"

#include "core/base/text.h"

enum { MOST_FOLDERS = 12 };

static Int root = -1;
static PathInFolder folders[MOST_FOLDERS]; /* Each with its own path as the name. */
static UInt folder_count;

static Int keep(const HChar *path)
{
    return descriptor_hide(path_open(path, OPEN_PATH_ONLY | OPEN_FOLDER, 0));
}

/* qemu-user would take "/" for the folder of the target's libraries. */
void paths_keep_root(void)
{
    if (root < 0)
        root = keep("/proc/self/root");
}

static PathInFolder *kept_folder(const HChar *path, SizeT length)
{
    for (PathInFolder *kept = folders; kept < folders + folder_count; kept++) {
        if (VG_(strncmp)(kept->name, path, length) == 0 && !kept->name[length])
            return kept;
    }
    return NULL;
}

Bool paths_have_folder(const HChar *path)
{
    return kept_folder(path, VG_(strlen)(path)) != NULL;
}

void paths_keep_folder(const HChar *path)
{
    if (folder_count == MOST_FOLDERS || paths_have_folder(path))
        return;
    Int descriptor = keep(path);
    if (descriptor >= 0)
        folders[folder_count++] = (PathInFolder){descriptor, text_intern(path)};
}

void paths_forget_folder(const HChar *path)
{
    PathInFolder *kept = kept_folder(path, VG_(strlen)(path));

    if (kept) {
        VG_(close)(kept->folder);
        *kept = folders[--folder_count];
    }
}

PathInFolder path_in_folder(const HChar *path)
{
    const HChar *slash = VG_(strrchr)(path, '/');
    const PathInFolder *kept = slash && slash[1] ? kept_folder(path, slash - path) : NULL;

    if (kept)
        return (PathInFolder){kept->folder, slash + 1};
    if (root < 0 || *path != '/')
        return (PathInFolder){VKI_AT_FDCWD, path};
    path += VG_(strspn)(path, "/");
    return (PathInFolder){root, *path ? path : "."};
}

SysRes path_open(const HChar *path, Int flags, Int mode)
{
    PathInFolder place = path_in_folder(path);

    return VG_(do_syscall)(__NR_openat, place.folder, (UWord)place.name, flags | OPEN_LARGE, mode,
                           0, 0, 0, 0);
}

Bool path_status(const HChar *path, Int flags, struct vg_stat *status)
{
    SysRes opened = path_open(path, OPEN_PATH_ONLY | flags, 0);

    if (sr_isError(opened))
        return False;
    Bool is_known = VG_(fstat)((Int)sr_Res(opened), status) == 0;
    VG_(close)((Int)sr_Res(opened));
    return is_known;
}

Bool path_remove(const HChar *path)
{
    PathInFolder place = path_in_folder(path);

    return !sr_isError(system_call(__NR_unlinkat, place.folder, (UWord)place.name, 0));
}

Bool path_read(const HChar *path, HChar *text, Int size)
{
    SysRes opened = path_open(path, VKI_O_RDONLY, 0);

    if (sr_isError(opened))
        return False;
    Int length = VG_(read)((Int)sr_Res(opened), text, size - 1);
    VG_(close)((Int)sr_Res(opened));
    text[MAX(length, 0)] = '\0';
    return length > 0;
}

Bool path_read_link(const HChar *path, HChar *target, Int size)
{
    PathInFolder place = path_in_folder(path);
    SysRes length = VG_(do_syscall)(__NR_readlinkat, place.folder, (UWord)place.name, (UWord)target,
                                    size - 1, 0, 0, 0, 0);

    if (!sr_isError(length))
        target[sr_Res(length)] = '\0';
    return !sr_isError(length);
}
