/* Gives names to the native recorder, which reads no debug info itself. It asks on standard input,
 * and is answered on standard output. Each field ends with a NUL, and numbers are decimal.
 *
 *   object PATH BUILD_ID DEBUG_LINK CRC CHECKSUM      is what the next offsets are in
 *   frames OFFSET                                 ->  COUNT (FUNCTION FOLDER FILE LINE)...
 *   calls OFFSET                                  ->  COUNT (OFFSET CALLEE IS_TAIL_CALL)...
 *   demangle NAME                                 ->  NAME
 *   reply                                             sends the answers that still wait */
#pragma once

/* Until the input ends. Gives the exit status. */
int name_server_run(void);
