/* The files that code runs from. A record lasts for the whole run, so code that has been unloaded
 * keeps its names, even when another library takes its place. */
#pragma once

#include "core/base/containers.h"

/* What tells one build of a file from another, and so which debug file is its own. */
typedef struct {
    const char *build_id;   /* In hexadecimal, or NULL. */
    const char *debug_link; /* A debug file's name, or NULL. */
    unsigned debug_link_crc;
    unsigned text_checksum; /* The Adler-32 of .text, where there is no build id. Otherwise 0. */
} ObjectIdentity;

/* One executable mapping of a file. Each `end` is one past the last byte. */
typedef struct CodeObject {
    unsigned id;
    const char *path, *soname; /* Interned. The soname can be NULL. */
    ObjectIdentity identity;
    Addr start, end;
    ULong file_offset;   /* Of `start`. */
    Addr bias;           /* An address less this is the one that addr2line takes. */
    bool is_replacement; /* Our preload object. */
    bool unloaded;
    const char *interpreter; /* Its name, such as CPython, if this is one. */
    void *host;              /* Whatever the host needs to name its addresses. */
} CodeObject;

extern Table all_objects; /* Of CodeObject, by id. */

static inline CodeObject *object_by_id(unsigned id)
{
    return TABLE_AT(CodeObject, all_objects, id);
}

/* Stores a copy, with the next id. */
CodeObject *object_add(CodeObject object);
