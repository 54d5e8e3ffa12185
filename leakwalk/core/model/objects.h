/* The files that code runs from. A record lasts for the whole run, so code that has been unloaded
 * keeps its names, even when another library takes its place. */
#pragma once

#include "base/containers.h"

/* What tells one build of a file from another, and so which debug file is its own. */
typedef struct {
    const HChar *build_id;   /* In hexadecimal, or NULL. */
    const HChar *debug_link; /* A debug file's name, or NULL. */
    UInt debug_link_crc;
    UInt text_checksum; /* The Adler-32 of .text, where there is no build id. Otherwise 0. */
} ObjectIdentity;

/* One executable mapping of a file. Each `end` is one past the last byte. */
typedef struct {
    UInt id;
    const HChar *path, *soname; /* Interned. The soname can be NULL. */
    ObjectIdentity identity;
    Addr start, end;
    ULong file_offset;           /* Of `start`. */
    Addr text_start, text_end;   /* Of the .text section; both 0 if Valgrind could not read it. */
    Addr bias;                   /* An address less this is the one that addr2line takes. */
    DiEpoch epoch;               /* One in which Valgrind's debug info describes this code. */
    const DebugInfo *debug_info; /* Or NULL. */
    Bool is_dynamic_linker;
    Bool is_replacement; /* Our preload object. */
    Bool unloaded;
} CodeObject;

extern Table all_objects; /* Of CodeObject, by id. */

/* The object now at an address, or NULL for generated code. O(log objects). */
const CodeObject *object_at(Addr address);

/* Marks the objects in a range as unloaded. Gives whether there were any. */
Bool objects_unmap(Addr start, SizeT length);
