/* Gives names to the native recorder, which reads no debug info itself, and to the tool, which
 * reads no types. They ask on standard input, and are answered on standard output. Each field ends
 * with a NUL, and numbers are decimal.
 *
 *   object PATH BUILD_ID DEBUG_LINK CRC CHECKSUM      is what the next offsets are in
 *   open-at PATH                                      is another way to its file, or nothing
 *   no-lines                                          says that its symbols will do
 *   frames OFFSET                                 ->  COUNT (FUNCTION FOLDER FILE LINE)...
 *   calls OFFSET                                  ->  COUNT (OFFSET CALLEE IS_TAIL_CALL)...
 *   demangle NAME                                 ->  NAME
 *   variable OFFSET FRAME                         ->  =NAME, or nothing: see pointer_names.h
 *   field OFFSET OFFSET_IN_BLOCK                  ->  the same
 *   constant OFFSET NAME                          ->  the same
 *   reply                                             sends the answers that still wait */
#pragma once

/* Until the input ends. Gives the exit status. */
int name_server_run(void);
