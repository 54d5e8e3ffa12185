/* A user's folder is leakwalk-uid-UID, beside an output. It is made for that user alone just before
 * the program becomes that user, and takes the files that can no longer be made beside it. */
#pragma once

#include "valgrind/platform/valgrind_api.h"

/* Before the change of user. */
void user_folder_make(const HChar *beside_path, UInt user);

/* After it: removes the folder, if it is empty and was made needlessly. */
void user_folder_withdraw(const HChar *beside_path, UInt user);

/* That of the present user, or NULL. */
const HChar *user_folder_find(const HChar *beside_path);
