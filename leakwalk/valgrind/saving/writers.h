/* Writes the profile in massif's and callgrind's formats. Each gives NULL, or what went wrong. */
#pragma once

#include "core/formats/xtree.h"
#include "valgrind/platform/valgrind_api.h"

const HChar *write_timeline(const HChar *path);
const HChar *write_present(const HChar *path, Bool is_detailed);

/* What --xtree-memory asks for. */
const HChar *write_memory_tree(const HChar *path);
const HChar *write_tree(const HChar *path, const Xtree *xtree);
