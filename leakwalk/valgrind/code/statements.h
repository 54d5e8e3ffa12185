/* What Valgrind drops from the table of lines, or cannot be asked. A statement can have no
 * instruction of its own, as a goto or a return often has not in optimised code, and gcc still
 * gives it a row. Files are told apart by their object and their base name. */
#pragma once

#include "valgrind/platform/valgrind_api.h"

/* Has them kept, for the debug info that is read from now on. */
void statements_keep(void);

/* The reader of debug info has met a row. */
void statements_note(const DebugInfo *info, UInt file, Addr start, Addr end, Int line);

/* The line of the number'th statement with no instruction that comes just before an instruction and
 * is in `file`, or 0. */
UInt statement_before(Addr instruction, const HChar *file, UInt number);

/* Whether a line has a row, anywhere in the object that has the instruction. */
Bool statement_is_on(Addr instruction, const HChar *file, UInt line);
