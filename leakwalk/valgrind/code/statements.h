/* Statements that have no instruction of their own, as a goto or a return often has not in
 * optimised code. gcc still gives each a row of the line table, and Valgrind drops those rows. */
#pragma once

#include "valgrind/platform/valgrind_api.h"

/* Has them kept, for the debug info that is read from now on. */
void statements_keep(void);

/* The reader of debug info has met such a row. */
void statements_note(const DebugInfo *info, UInt file, Addr address, Int line);

/* The line of the number'th that comes just before an instruction and is in `file`, or 0. */
UInt statement_before(Addr instruction, const HChar *file, UInt number);
