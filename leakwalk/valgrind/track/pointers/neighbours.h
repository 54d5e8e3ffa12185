/* A block was lost when its holder was freed. The code that led to that free mostly frees the
 * holder's other fields, the *neighbours*, and that is where the lost one was forgotten. */
#pragma once

#include "core/model/notes.h"
#include "valgrind/platform/valgrind_api.h"

/* Takes a NOTE_HOLDER_FREED with its holder and offset, and improves it if the code allows. `entry`
 * is that of the function that freed the holder, or 0. */
void neighbours_explain(Note *note, Addr entry);
