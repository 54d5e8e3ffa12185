/* Lines and inlined calls, from DWARF. Addresses are as linked. */
#pragma once

#include "core/answers/code_reader.h"
#include "report/host/host.h"

#include <elfutils/libdw.h>

typedef struct SourceLines SourceLines;

SourceLines *source_lines_index(Dwarf *dwarf);

/* As platform_frames_at gives them for an address of which nothing is known. */
Array *unknown_frames(void);

/* As platform_frames_at gives them, but with the last function's name left to the symbol table. */
Array *source_lines_frames(SourceLines *lines, Dwarf_Addr address);

/* An Array of the CallSites in the function at an address, which the caller deletes. A site's
 * address is never the first byte of its instruction. */
Array *source_lines_call_sites(SourceLines *lines, Dwarf_Addr address);
