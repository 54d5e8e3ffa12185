/* A pool is an allocator that works on top of malloc or mmap, and that the leak check does not look
 * into. Its description is a file of --heap-fns-file that starts with `pool: TITLE`;
 * docs/allocators.md gives the syntax. Those in pools/ are built into the tool. */
#pragma once

#include "core/base/containers.h"
#include "valgrind/watch/description.h"

/* For --heaps, in the order of the built-in descriptions. */
#define BUILT_IN_POOL_NAMES "nginx,apr,talloc,gslice,obstack,pymalloc"

typedef struct {
    const HChar *title;
    Array *signs;        /* Of names. It applies only to an object that has all these symbols. */
    Array *descriptions; /* Of Description. */
    SizeT header_bytes;
    Bool is_optional; /* It may be set to take every block from malloc. */
    const HChar *interpreter;
    Bool has_python_objects;
} PoolDescription;

/* Whether a line of a file is a setting, NAME: VALUE, and so describes no function. */
Bool pool_line_is_setting(const HChar *line);

/* Adds a line to `*pool`, or sets that to a new one. Only a setting may come while it is NULL.
 * Gives NULL, or what is wrong with the line. */
const HChar *pool_description_add(PoolDescription **pool, const HChar *line);

/* Adds to an Array of pointers the built-in ones in a set of BUILT_IN_POOL_NAMES. */
void pool_descriptions_built_in(Array *pools, UInt set);
