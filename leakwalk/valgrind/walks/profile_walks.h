/* The walks that go into the profile file. */
#pragma once

#include "walk/folding.h"

/* Keeps a walk's chains for the file that is written at the end, by when destructors may have
 * emptied what they run through. */
void profile_walks_keep(Folding *chains, const HChar *moment);

/* As the program ends. Walks, unless chains have been kept already. */
void profile_walks_at_end(void);

/* Walks for the leak kinds, and writes the file. Gives NULL, or what went wrong. */
const HChar *profile_walks_write(const HChar *path);
