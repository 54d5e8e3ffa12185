/* Writes the profile in massif's and callgrind's formats. Each gives NULL, or what went wrong. */
#pragma once

#include "core/formats/xtree.h"

const char *write_timeline(const char *path);
const char *write_present(const char *path, bool is_detailed);

/* What --xtree-memory asks for. */
const char *write_memory_tree(const char *path);
const char *write_tree(const char *path, const Xtree *xtree);
