/* The objects that are loaded now, and what Valgrind knows of each.
 *
 * A file that is loaded again, unchanged and at the same address, is the same object as before. It
 * keeps the debug info and the epoch of its first load, and so a round of dlopen takes no memory.
 */
#pragma once

#include "core/model/objects.h"
#include "valgrind/platform/valgrind_api.h"

typedef struct {
    Addr text_start, text_end;   /* Of the .text section; both 0 if Valgrind could not read it. */
    DiEpoch epoch;               /* One in which Valgrind's debug info describes this code. */
    const DebugInfo *debug_info; /* Or NULL. */
    Bool is_dynamic_linker;
    Bool is_searched; /* For allocators, since it was last loaded. */
} LoadedCode;

static inline const LoadedCode *code_of(const CodeObject *object)
{
    return object->host;
}

static inline Bool text_section_holds(const DebugInfo *info, Addr address)
{
    return address - VG_(DebugInfo_get_text_avma)(info) < VG_(DebugInfo_get_text_size)(info);
}

/* The object now at an address, or NULL for generated code. O(log objects). */
const CodeObject *object_at(Addr address);

/* The first of the objects with debug info that passes a test, or NULL. */
typedef Bool (*ObjectTest)(const CodeObject *object, const void *data);
const CodeObject *objects_find(ObjectTest test, const void *data);

/* Marks the objects in a range as unloaded. Gives whether there were any. Call it for each mmap and
 * munmap, since it also tells the core whether to keep their debug info. */
Bool objects_unmap(Addr start, SizeT length);

/* The path of the object that a segment maps part of, or NULL if it is no object's. */
const HChar *object_path_of(const NSegment *segment);
