/* Finds the *way out* by which a function lost a pointer: the return, goto, break or continue that
 * it took, or the condition that led to it. The function's code is read for that, so ask only in a
 * walk, and only about blocks that are lost. docs/design/tracking-design.md has the method. */
#pragma once

#include "core/base/array.h"
#include "core/model/notes.h"
#include "valgrind/track/locations.h"
#include "valgrind/track/paths.h"

enum { WAY_OUT_MOST_CALLS = 4 };

typedef struct {
    Addr place;          /* An instruction, or 0 if the code cannot be followed. */
    UInt line;           /* As in NoteEvidence. */
    UChar passed;        /* As in a Note. */
    Grade grade;         /* With none, the function has stored the pointer, or released it. */
    Bool is_used;        /* The function does something with the pointer, on this way or another. */
    Bool is_only_result; /* Its one use is to be left in the result's register, on other ways. */
    Bool is_unseen;      /* It left at its first branch, and never looked at the pointer. */
    Addr handed_to;     /* If the last that it did was to give the pointer to a call, the callee. */
    Bool is_emptied;    /* It released something that the block points at. */
    Bool is_owed;       /* It frees the block on other ways, and left those. */
    ContextId releases; /* As in NoteEvidence. */

    /* If the pointer was handed to a function that was to release it, `place` is in that one. These
     * are the calls that lead there, outermost first. */
    Addr calls[WAY_OUT_MOST_CALLS];
    UInt call_count;
    Addr since; /* An instruction of the function at `place`, in the source function to blame. */
} WayOut;

/* The pointer is in `copies` at `start`, which is a function's entry or follows the call or the
 * store that gave it. With no copies, the way out is the path's last branch. The path's end can be
 * 0, and the route is then a guess. It takes about a millisecond. */
WayOut way_out_find(Addr start, Locations copies, FramePath path);

/* The same for a pointer that the function has taken from a holder. */
WayOut way_out_of_loaded(Addr start, Locations copies, FramePath path);

/* The same, but it stays in the function, whoever that hands the pointer to. */
WayOut way_out_within(Addr start, Locations copies, FramePath path);

/* The same for a callee that a call has given the pointer. It has no place unless that function,
 * or one that it hands the pointer to, was to free the block. */
WayOut way_out_of_callee(Addr call, Addr callee, Locations arguments);

/* Puts a call before those that lead to the place. False if there is no room. */
Bool way_out_add_caller(WayOut *way, Addr call);

/* Gives a note the way out's place and evidence. `callers` is the stack of the function's call. */
void way_out_fill_note(const WayOut *way, ContextId callers, Note *note);

/* An instruction as the innermost call of a stack. */
ContextId context_of_instruction(ContextId callers, Addr instruction);

/* An Array of Addr as a list: see `releases` in NoteEvidence. */
ContextId contexts_of_instructions(const Array *instructions);

/* The entry of the function that makes a context's call, or 0. */
Addr entry_of_caller(ContextId context);
