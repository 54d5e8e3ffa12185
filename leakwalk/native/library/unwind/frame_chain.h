/* Frames that have no unwind table, but keep a frame pointer: those of generated code, of the
 * routines that a runtime has beside it, and of Go. The pointer leads to two words, which are the
 * caller's pointer and the return address. Go keeps none on x86 or on 32-bit ARM. */
#pragma once

#include "native/library/unwind/machine.h"

/* Whether a return address is that of cgo's call of C, which has left the goroutine's stack. */
bool chain_is_at_cgo_call(Readable *known, Addr address);

/* Moves such a frame to the goroutine's stack, and gives the end of that, or else 0. `fp` is a word
 * that the frame may come to refer to. */
Addr chain_enter_goroutine(Readable *known, Frame *frame, Addr *fp);

/* Moves to the caller's frame. False unless the pointer leads outwards, to below `end`. */
bool chain_follow(Readable *known, Frame *frame, Addr end);

static inline bool chain_has_ended(const Frame *frame)
{
    return !*(const Addr *)frame->fps_at[FRAME_POINTERS - 1];
}

/* A chain has led to a frame that has a rule. False if that cannot have called generated code, so
 * that frames have been skipped, or if the rule cannot be applied. */
bool chain_leave(Readable *known, Frame *frame, Rule rule);
