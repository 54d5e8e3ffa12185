/* Each frame remembers the last branches that it took, in one word that generated code keeps: each
 * branch shifts it, and mixes in a number for where it went. A call starts with 0. That word is
 * cheap to copy, and the path is read back from it only when a walk asks. */
#pragma once

#include "core/base/array.h"
#include "valgrind/arch/arch.h"
#include "valgrind/stacks/shadow_stack.h"

enum { PATH_BITS_OF_A_STEP = 2 };

/* A frame's path, up to an instruction. */
typedef struct {
    Addr end; /* A code address inside that instruction. */
    ULong branches;
    Addr entry; /* Of the function, or 0. */
} FramePath;

/* Has paths recorded. A Tracker's `start` calls it. */
void paths_start(void);

/* For tracker.c: these add code for a superblock's exit, in its place, and for its end. */
void paths_add_exit(IRSB *out, const IRSB *original, Int exit, Instruction instruction);
void paths_add_end(IRSB *out, const IRSB *original, Instruction last);

/* Where a superblock goes on if it does not take an exit, or 0 if that is not constant. */
Addr paths_past_exit(const IRSB *block, Int exit);

/* Whether an exit is a branch that paths have a step for. */
Bool paths_record_exit(const IRSB *block, Int exit, Addr instruction);

/* The same for an indirect jump within its function. It mixes in its target. */
Bool paths_record_switch(Addr jump);

/* What a branch mixes in, for going to `target`. It has 31 bits, so it fits in an instruction. */
static inline ULong path_step(Addr branch, Addr target)
{
    return (ULong)(UInt)(branch * 0x9e3779b1U + target) * 0x9e3779b97f4a7c15ULL >> 33;
}

/* Generated code keeps this at the latest instruction that may have been a return. */
extern Addr paths_latest_return;

/* In a listener of recorder_watch: the path of the frame that has just returned, which is the one
 * above the top. If it left by a tail call, the path ends at that jump. */
static inline FramePath path_of_returned(const Frame *frame)
{
    return frame->context & FRAME_LEFT
               ? (FramePath){frame->target, frame->branches_before_leaving, 0}
               : (FramePath){paths_latest_return, frame->branches, frame->target};
}

/* The path of the frame below `callee`, up to the call that made that. */
static inline FramePath path_to_call(const Frame *callee)
{
    return (FramePath){callee->return_address - 1 - ARCH_THUMB_BIT, callee[-1].branches,
                       callee[-1].context & FRAME_LEFT ? 0 : callee[-1].target};
}

/* An Array of Addr: where in its own function an indirect jump has gone. NULL if nowhere. */
const Array *paths_targets_of(Addr jump);

/* Where an indirect call or jump went last, or 0. */
Addr paths_latest_target(Addr instruction);

/* False if the target of a jump or a return has never run. */
Bool paths_have_reached(Addr address);
