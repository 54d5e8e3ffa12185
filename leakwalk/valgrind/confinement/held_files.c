#include "valgrind/confinement/held_files.h"

#include "core/saving/file.h"
#include "valgrind/platform/chroot_paths.h"
#include "valgrind/platform/users.h"

enum { MOST_HELD = 10 };

static HeldFile held[MOST_HELD];
static UInt held_count;

/* Opening a pipe that has no reader yet must not stop the program. */
static Int open_stream(const HChar *path)
{
    Int links = file_names_descriptor(path) ? 0 : OPEN_NO_LINK;
    Int descriptor = descriptor_hide(path_open(path, VKI_O_WRONLY | VKI_O_NONBLOCK | links, 0));

    if (descriptor >= 0)
        system_call(__NR_fcntl, descriptor, VKI_F_SETFL, VKI_O_APPEND);
    return descriptor;
}

void held_file_add(const HChar *path, Bool is_stream, UInt user)
{
    HeldFile file = {path, .is_stream = is_stream};

    if (held_file_find(path) || held_count == MOST_HELD)
        return;
    if (is_stream) {
        file.descriptor = open_stream(path);
    } else {
        SysRes made = path_open(path, VKI_O_RDWR | VKI_O_CREAT | VKI_O_EXCL, 0644);

        file.is_made = !sr_isError(made);
        file.descriptor =
            descriptor_hide(file.is_made ? made : path_open(path, VKI_O_RDWR | OPEN_NO_LINK, 0));
    }
    if (file.descriptor >= 0)
        held[held_count++] = file;
    if (file.is_made && file.descriptor < 0)
        path_remove(path);
    else if (file.is_made)
        give_to(file.descriptor, user, NO_USER);
}

HeldFile *held_file_find(const HChar *path)
{
    struct vg_stat status;

    for (HeldFile *file = held; file < held + held_count; file++) {
        if (VG_(strcmp)(file->path, path) != 0)
            continue;
        if (file->is_stream || (VG_(fstat)(file->descriptor, &status) == 0 && status.nlink))
            return file;
        VG_(close)(file->descriptor);
        *file = held[--held_count];
        break;
    }
    return NULL;
}
