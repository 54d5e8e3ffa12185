/* All that is known of an object's names: what a debug file says and, where that has no line, what
 * the run recorded. It is what core/base/platform.h asks of debug info. */
#pragma once

#include "core/blame/source_frame.h"
#include "core/formats/profile_file.h"
#include "report/symbols/source_lines.h"
#include "report/symbols/symbol_table.h"

/* Call once for each file that is read, before anything is asked about its objects. */
void object_symbols_take(const ProfileFile *file);

/* A function's symbol in the debug file, or NULL. */
const Range *object_symbols_function(const CodeObject *object, Addr address);
const Range *object_symbols_function_named(const CodeObject *object, const char *name);

/* As a CodeReader's. The second gives NULL with no DWARF. */
const char *object_symbols_caller(const Call *call);
Array *object_symbols_call_sites(const CodeObject *object, Addr address);
bool object_symbols_call_is_inferred(const Call *call);

/* An address that from now on has the function's name, and no line. */
Addr object_symbols_without_line(const CodeObject *object, const Range *function);

/* NULL if the object has no DWARF that can be read. Its addresses are as linked. */
Dwarf *object_symbols_dwarf(const CodeObject *object);

/* The symbol of the global that holds an address of the run, or NULL. Its range is as linked. */
const Range *object_symbols_variable_symbol(const CodeObject *object, Addr address);

/* The name of the global at an address, or NULL. */
const char *object_symbols_variable(const CodeObject *object, Addr address);

/* Says on standard error that some objects needed a debug file and had none: in one line, or else
 * with all that is known of each. */
void object_symbols_report_missing(bool is_verbose);
