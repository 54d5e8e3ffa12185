#include "valgrind/confinement/outputs.h"

#include "core/base/text.h"
#include "core/options/options.h"
#include "core/saving/file.h"
#include "record/saving/saving.h"
#include "valgrind/confinement/held_files.h"
#include "valgrind/confinement/user_folder.h"
#include "valgrind/platform/chroot_paths.h"
#include "valgrind/platform/users.h"

static Bool may_be_confined;
static UInt lost; /* A bit for each file of which the user has been told. */

static void warn_of_losses(void)
{
    const SavedFile *file;

    for (UInt i = 0; (file = saving_file(i)); i++) {
        const HChar *path = saving_path(file);
        const HChar *problem = file_check_writable(path);

        if (problem && !(lost & 1U << i))
            print(platform_log(),
                  "Warning: this process cannot write %s: %s. Give %s a folder that user %u can "
                  "write and that stays in reach.\n",
                  text_escaped(path, ""), problem, file->option, effective_user());
        lost = problem ? lost | 1U << i : lost & ~(1U << i);
    }
}

void outputs_hold(UInt user)
{
    SavedFile *file;

    may_be_confined = True;
    for (UInt i = 0; (file = saving_file(i)); i++) {
        const HChar *path = file->held_path = saving_own_name(file);

        if (file_is_stream(path)) {
            held_file_add(path, True, user);
            continue;
        }
        paths_keep_folder(text_intern(VG_(dirname)(path)));
        if (user != NO_USER) {
            held_file_add(path, False, user);
            user_folder_make(path, user);
        }
    }
}

static void give_up_if_needless(const HChar *path, UInt user)
{
    if (user == NO_USER || file_is_stream(path) || !file_folder_is_writable(path))
        return;
    user_folder_withdraw(path, user);

    const HeldFile *held = held_file_find(path);
    if (held && held->is_made && file_is_blank(path))
        path_remove(path);
}

void outputs_settle(UInt user)
{
    static const HChar *announced;
    const HChar *folder = NULL;
    SavedFile *file;

    for (UInt i = 0; (file = saving_file(i)); i++) {
        give_up_if_needless(file->held_path, user);
        if (!held_file_find(file->held_path))
            file->held_path = NULL;
        folder = user_folder_find(file->path) ?: folder;
    }
    if (folder && folder != announced && !options.is_quiet) {
        print(platform_log(),
              "Note: user %u cannot make files beside this process's outputs. Those stay open, and "
              "any new file goes to %s.\n",
              effective_user(), text_escaped(folder, ""));
        announced = folder;
    }
    warn_of_losses();
}

void outputs_check_start(void)
{
    if (options.started_in && !may_be_confined) {
        may_be_confined = True;
        warn_of_losses();
    }
}

void outputs_check_child(void)
{
    lost = 0;
    if (may_be_confined)
        warn_of_losses();
}
