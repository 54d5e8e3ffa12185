/* All that is known of an object's names: what the run recorded and, where that has no line, what a
 * debug file says. It also defines the functions of blame/debug_info.h. */
#pragma once

#include "blame/debug_info.h"
#include "report/symbols/source_lines.h"
#include "report/symbols/symbol_table.h"

/* Objects that are one build of one file share it. */
const DebugInfo *object_symbols_for(const CodeObject *object);

/* An empty XArray of SourceFrame, to be filled with what the run knew of an address. */
XArray *object_symbols_record(const CodeObject *object, Addr address);

/* A function's symbol in the debug file, or NULL. */
const Range *object_symbols_function(const CodeObject *object, Addr address);
const Range *object_symbols_function_named(const CodeObject *object, const char *name);

/* An XArray of TailJump, which the caller deletes. NULL with no DWARF. */
XArray *object_symbols_tail_jumps(const CodeObject *object, const Range *function);

/* An address that from now on has the function's name, and no line. */
Addr object_symbols_without_line(const CodeObject *object, const Range *function);

/* The name of the global at an address, or NULL. */
const char *object_symbols_variable(const CodeObject *object, Addr address);

/* Names, on standard error, each object that needed a debug file and had none. */
void object_symbols_report_missing(void);
