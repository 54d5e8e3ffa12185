/* Output files that are kept open, because the program is about to lose the right to open them. */
#pragma once

#include "valgrind/platform/valgrind_api.h"

typedef struct {
    const HChar *path;
    Int descriptor;
    Bool is_stream;
    Bool is_made; /* It was not there before it was held. */
} HeldFile;

/* A file that is not there is made, and given to `user`. A link is not followed, but for the
 * system's own to a stream, since whoever made it would be handed root's right to its target.
 * Paths are interned. */
void held_file_add(const HChar *path, Bool is_stream, UInt user);

/* NULL if it is not held, or has since been deleted. */
HeldFile *held_file_find(const HChar *path);
