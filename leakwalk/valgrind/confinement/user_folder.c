#include "valgrind/confinement/user_folder.h"

#include "core/base/text.h"
#include "valgrind/platform/chroot_paths.h"
#include "valgrind/platform/users.h"

static const HChar *folder_for(const HChar *beside_path, UInt user)
{
    return text_format("%s/leakwalk-uid-%u", VG_(dirname)(beside_path), user);
}

/* Whoever owns the folder above could have put another in place of the one just made. */
static Bool is_empty(Int folder)
{
    enum { BYTES_OF_DOTS = 48 };
    struct vki_dirent64 entries[2];

    return sr_Res(system_call(__NR_getdents64, folder, (UWord)entries, sizeof entries)) ==
           BYTES_OF_DOTS;
}

static Bool belongs_to(const HChar *folder, UInt user)
{
    struct vg_stat status;

    if (!path_status(folder, OPEN_FOLDER | OPEN_NO_LINK, &status))
        return False;
    return status.uid == user;
}

void user_folder_make(const HChar *beside_path, UInt user)
{
    const HChar *folder = folder_for(beside_path, user);
    PathInFolder place = path_in_folder(folder);
    struct vg_stat status;

    /* It may be there already, or a sibling may have made it and not yet given it away. */
    system_call(__NR_mkdirat, place.folder, (UWord)place.name, 0700);
    SysRes opened = path_open(folder, VKI_O_RDONLY | OPEN_FOLDER | OPEN_NO_LINK, 0);
    if (sr_isError(opened))
        return;
    Int descriptor = (Int)sr_Res(opened);
    if (VG_(fstat)(descriptor, &status) == 0 && status.uid == effective_user() &&
        is_empty(descriptor))
        give_to(descriptor, user, NO_USER);
    VG_(close)(descriptor);
    if (belongs_to(folder, user))
        paths_keep_folder(folder);
}

void user_folder_withdraw(const HChar *beside_path, UInt user)
{
    enum { REMOVE_FOLDER = 0x200 };
    const HChar *folder = folder_for(beside_path, user);
    PathInFolder place = path_in_folder(folder);

    if (!sr_isError(system_call(__NR_unlinkat, place.folder, (UWord)place.name, REMOVE_FOLDER)))
        paths_forget_folder(folder);
}

/* Root never writes there, since it would follow whatever links the user had left. */
const HChar *user_folder_find(const HChar *beside_path)
{
    UInt user = effective_user();
    const HChar *folder = folder_for(beside_path, user);

    return user && (paths_have_folder(folder) || belongs_to(folder, user)) ? folder : NULL;
}
