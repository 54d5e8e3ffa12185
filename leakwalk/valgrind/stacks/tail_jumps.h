/* The tail calls in the code that has been translated. A stack records only the first of a chain of
 * them, and a baseline's paths need the rest. They are noted only if there is a baseline. */
#pragma once

#include "core/answers/code_reader.h"
#include "valgrind/code/functions.h"

/* `destination` has no name if it is not known. */
void tail_jumps_note(Function function, Addr from, Function destination);

/* As a CodeReader's `call_sites`. */
Array *tail_jumps_of(const CodeObject *object, Addr address);
