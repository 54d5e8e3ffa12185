/* A stack as a baseline has it: the names of the program's own functions, which are the same in
 * every build and under each recorder. It has no lines, no allocator and no frames of installed
 * libraries. Inlined calls and tail calls count as any other, and recursion counts once. */
#pragma once

#include "core/answers/code_reader.h"
#include "core/model/contexts.h"

/* Why steps may be missing. */
enum { GAP_CALLEE = 1, GAP_JUMPS = 2, GAP_ANY = 4 };

typedef struct {
    const char *name; /* Interned and escaped. NULL only in the last step, which is the end. */
    bool is_object;   /* It names a library, or code that has no symbol. */
    uint8_t gaps;     /* Between the step before and this one. */
} PathStep;

/* An Array of PathStep, from the allocator outwards, which the caller deletes. */
Array *call_path_of(ContextId site, const CodeReader *code);

/* Whether they can be of the same calls. The entry's names are patterns. A gap stands for steps of
 * the other path, unless that has the same gap there: the two were then seen alike, and differ. */
bool call_path_fits(const Array *path, const Array *entry);
