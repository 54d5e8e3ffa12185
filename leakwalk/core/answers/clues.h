/* What tracking says of some blocks, in words. Loss records and chains have their own clues, and
 * core/graph/clue_tally.h finds those of any other blocks. */
#pragma once

#include "core/base/containers.h"
#include "core/base/output.h"
#include "core/model/notes.h"

/* "Lost in parse (conn.c:8): the last pointer was overwritten (715 blocks) [likely]", with no line
 * end. evidence.h has the lines that follow it. A count of 0 is left out. */
void clue_print(Output *out, const Clue *clue);

/* How many of an Array of Clue are shown. */
size_t clues_shown(const Array *clues);

/* A line for each that is shown, and under it so many frames of its stack, and its evidence. */
void clues_print(Output *out, const Array *clues, const char *indent, unsigned frames);

/* The word for a kind in JSON and XML. */
const char *clue_kind_name(NoteKind kind);

/* "sure", "likely" or NULL. */
const char *clue_grade_name(const Clue *clue);

/* Takes a usage of who stored some pointers. Gives "FUNCTION (FILE:LINE)" for the line that stored
 * most, and says if others stored more than a twentieth. NULL if the usage is. Interned and
 * escaped. */
const char *clues_stored_in(const Array *stores);

/* The line that suggests --track to a run that has lost blocks and was made without it. */
void clues_suggest_tracking(Output *out);
