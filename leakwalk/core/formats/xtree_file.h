/* An execution tree is in massif's format if the file's name holds ".ms", and else in callgrind's.
 */
#pragma once

#include "core/base/output.h"
#include "core/formats/xtree.h"
#include "core/model/profile.h"

bool xtree_is_massif_name(const char *path);
void xtree_write(Output *out, const char *path, const Run *run, const Xtree *xtree);

/* What --xtree-memory asks for: the live bytes, and all the others if the frees were counted. */
Xtree xtree_of_memory(const Profile *profile);

/* Under the measure's own names. */
void xtree_add(Xtree *xtree, const Profile *profile, Measure measure);
