/* A *scope* is the source function that a line is wanted in. With inlining, it may not be the one
 * that has the code. */
#pragma once

#include "core/model/calls.h"
#include "valgrind/track/code_blocks.h"

typedef struct {
    Addr at;              /* An instruction in it, */
    UInt line;            /* and the line of that, or 0 if it has none. */
    UInt depth;           /* How many frames it is from the outermost. */
    Bool is_past_headers; /* So `since` does not lead to it. */
    const HChar *directory, *file;
    UInt last;       /* Its closing brace. If it is inlined, that is an estimate. */
    HashTable lines; /* Those with instructions. An inlined call may have no row of its own. */
} Scope;

/* A line that is named. */
typedef struct {
    Addr instruction;
    UInt line;      /* If it is not the instruction's. Otherwise 0. */
    UChar passed;   /* As in a Note. */
    Bool is_narrow; /* The release belongs just there, or there is a jump that it must precede. */
    Bool is_in_switch;
} Choice;

/* The innermost one that has both `at` and `since`. It can pass over what is inlined from headers,
 * such as the functions of a list. `blocks` is an Array of const CodeBlock *, with those of the
 * function. */
Scope scope_of(Arena *arena, Addr at, Addr since, Bool passes_headers, const Array *blocks);

Choice scope_choose(const Scope *scope, Addr instruction);
Choice scope_choose_line(const Scope *scope, UInt line);

/* How many of a call's source frames are inlined from headers into a file that is none. */
UInt scope_frames_of_headers(const Call *call);

/* Whether an instruction is the scope's own, and not of a call that it has inlined. */
Bool scope_is_own(const Scope *scope, Addr instruction);

/* How many inlined calls two instructions are both inside. */
UInt scope_shared_depth(Addr one, Addr other);

/* An instruction's line in the scope, or 0. */
UInt scope_line_of(const Scope *scope, Addr instruction);

/* Its line in the innermost function that has it, or 0. */
UInt scope_own_line(Addr instruction);

/* Adds the lines of a block's statements to a set. */
void scope_add_lines(const Scope *scope, const CodeBlock *block, HashTable *lines);

Bool scope_has_code(const Scope *scope, UInt line);

/* How many lines with no code follow a line, or go before it, in the scope. */
UInt scope_gap_after(const Scope *scope, UInt line);
UInt scope_gap_before(const Scope *scope, UInt line);

const Call *call_of_instruction(Addr instruction);
