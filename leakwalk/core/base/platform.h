/* What debug info says of an object. The tool asks Valgrind, and leakwalk-report asks libdw. */
#pragma once

#include "base/containers.h"
#include "blame/source_frame.h"

/* An XArray of SourceFrame, which the caller deletes: those inlined at an address, innermost first,
 * and then their caller, which is there even if nothing is known of it. Only their names, files and
 * lines are filled in. */
XArray *debug_info_frames(const CodeObject *object, Addr address);

/* Gives False to stop. The name is as the linker has it. */
typedef Bool (*FunctionVisitor)(const HChar *name, Addr entry, void *data);
void debug_info_each_function(const CodeObject *object, FunctionVisitor visit, void *data);

/* Interned. */
const HChar *debug_info_demangle(const HChar *name);
