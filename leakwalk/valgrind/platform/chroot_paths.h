/* Reaches files by the absolute paths that they had at the start, even after the program has
 * changed its root, or has become a user who cannot pass through the folders on the way. */
#pragma once

#include "valgrind/platform/descriptors.h"

/* What the system calls that end in "at" take. */
typedef struct {
    Int folder;
    const HChar *name;
} PathInFolder;

/* Call these while the program can still reach what they keep. Repeating them costs nothing. */
void paths_keep_root(void);
void paths_keep_folder(const HChar *path);

Bool paths_have_folder(const HChar *path);
void paths_forget_folder(const HChar *path);

/* Its name points into `path`. */
PathInFolder path_in_folder(const HChar *path);

SysRes path_open(const HChar *path, Int flags, Int mode);
Bool path_status(const HChar *path, Int flags, struct vg_stat *status);
Bool path_remove(const HChar *path);

/* Both end the text with a NUL, and give False if there is none. */
Bool path_read(const HChar *path, HChar *text, Int size);
Bool path_read_link(const HChar *path, HChar *target, Int size);
