/* The objects that are loaded now, and what Valgrind knows of each. */
#pragma once

#include "core/model/objects.h"
#include "valgrind/platform/valgrind_api.h"

typedef struct {
    Addr text_start, text_end;   /* Of the .text section; both 0 if Valgrind could not read it. */
    DiEpoch epoch;               /* One in which Valgrind's debug info describes this code. */
    const DebugInfo *debug_info; /* Or NULL. */
    Bool is_dynamic_linker;
} LoadedCode;

static inline const LoadedCode *code_of(const CodeObject *object)
{
    return object->host;
}

/* The object now at an address, or NULL for generated code. O(log objects). */
const CodeObject *object_at(Addr address);

/* Marks the objects in a range as unloaded. Gives whether there were any. */
Bool objects_unmap(Addr start, SizeT length);

/* The path of the object that a segment maps part of, or NULL if it is no object's. */
const HChar *object_path_of(const NSegment *segment);
