/* Lines and inlined calls, from DWARF. Addresses are as linked. */
#pragma once

#include "report/host/host.h"

#include <elfutils/libdw.h>

typedef struct SourceLines SourceLines;

SourceLines *source_lines_index(Dwarf *dwarf);

/* As platform_frames_at gives them for an address of which nothing is known. */
Array *unknown_frames(void);

/* As platform_frames_at gives them, but with the last function's name left to the symbol table. */
Array *source_lines_frames(SourceLines *lines, Dwarf_Addr address);

typedef struct {
    Dwarf_Addr address; /* Inside the instruction, but never its first byte. */
    const char *callee; /* The linker's name, or NULL for a jump through a pointer. */
} TailJump;

/* An Array of those in the function at an address, which the caller deletes. */
Array *source_lines_tail_jumps(SourceLines *lines, Dwarf_Addr address);
