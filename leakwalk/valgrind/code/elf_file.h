/* What an object's file says of itself, and Valgrind does not pass on. */
#pragma once

#include "core/model/objects.h"
#include "valgrind/platform/valgrind_api.h"

/* Sets an object's bias and its identity. This is done as it is loaded, since a long run may
 * outlast the file. */
void elf_file_describe(CodeObject *object, const NSegment *mapping);

Bool elf_file_has_section(Int file, const HChar *name);
