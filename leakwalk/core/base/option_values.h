/* The kinds of value that the options of both the tool and leakwalk-report take. Each refuses a bad
 * one, and says what is valid. */
#pragma once

#include "base/valgrind_api.h"

/* The index of the value among `choices`, which ends with NULL. */
UInt parse_choice(const HChar *argument, const HChar *value, const HChar *const *choices);

ULong parse_size(const HChar *argument, const HChar *value);

/* Takes a line that is not empty, trimmed and without its comment. Gives NULL, or what is wrong. */
typedef const HChar *(*LineTaker)(HChar *line);

/* A file that users type, with one entry to a line. */
void parse_lines_file(const HChar *argument, const HChar *path, LineTaker take);

/* Changes the text in place. */
HChar *without_quotes(HChar *text);

/* Each program defines these two. The second reads up to `size` bytes, or refuses the option. */
__attribute__((noreturn)) void options_refuse(const HChar *argument, const HChar *reason);
SizeT options_read_file(const HChar *argument, const HChar *path, HChar *buffer, SizeT size);
