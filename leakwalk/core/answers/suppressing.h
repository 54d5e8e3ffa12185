/* Matches loss records against the suppressions, as Valgrind does during a run. */
#pragma once

#include "core/answers/code_reader.h"
#include "core/answers/losses.h"

/* `frames` is the record's number of them, as for loss_stack_view. Marks each entry that matches as
 * used. */
bool record_is_suppressed(const LossRecord *record, unsigned frames, const CodeReader *code);

/* The record's entry for a baseline, with a step for each frame but the allocator's. Interned. */
const char *record_suppression(const LossRecord *record, unsigned frames, const CodeReader *code);

/* How many frames of their stacks blocks must have in common to share a record. */
unsigned suppressions_compared_frames(unsigned usual, bool generates);

/* The linker's name of the allocator, or NULL if the file does not have it. */
const char *allocator_of(ContextId site);

/* Adds to a profile's suppressed blocks those of its definitely lost ones that pass a test. */
void profile_suppress(Profile *profile, bool (*is_suppressed)(const LossRecord *record));
