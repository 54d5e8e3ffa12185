/* Reaches files by the absolute paths that they had at the start, even after the program has
 * changed its root, or has become a user who cannot pass through the folders on the way. */
#pragma once

#include "valgrind/platform/descriptors.h"

/* What the system calls that end in "at" take. */
typedef struct {
    Int folder;
    const HChar *name;
} Place;

/* Call these while the program can still reach what they keep. Repeating them costs nothing. */
void places_keep_root(void);
void places_keep_folder(const HChar *path);

Bool places_have_folder(const HChar *path);
void places_forget_folder(const HChar *path);

/* Its name points into `path`. */
Place place_of(const HChar *path);

SysRes place_open(const HChar *path, Int flags, Int mode);
Bool place_status(const HChar *path, Int flags, struct vg_stat *status);
Bool place_remove(const HChar *path);

/* Both end the text with a NUL, and give False if there is none. */
Bool place_read(const HChar *path, HChar *text, Int size);
Bool place_read_link(const HChar *path, HChar *target, Int size);
