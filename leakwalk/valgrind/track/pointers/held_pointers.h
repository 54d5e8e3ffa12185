/* A block is in flight while a function has its pointer in hand: it was just allocated, or a
 * pointer to it was just taken out of memory. The function's return is watched. If the caller is
 * then left with a copy, the flight goes on there. The last function that had a use for its copy
 * is where the block was lost, if it was.
 *
 * A flight goes on even after its pointer is stored, since the holder may be a block that hangs on
 * this one. A frame has only a few flights, and a loop's earlier rounds are settled early. */
#pragma once

#include "record/track/pointers/last_events.h"
#include "valgrind/stacks/stack_map.h"

/* Generated code keeps this at the latest instruction that may have been a return. */
extern Addr latest_return;

void held_pointers_init(void);

/* The block has just been allocated in a context. */
void held_from_allocation(const Block *block, ContextId context);

/* A pointer to the block has been taken out of memory, with this fate, in a frame of the running
 * thread. An earlier flight ends, but the new one goes at least as far out as that had, and into
 * the frame that has the address `reach`. */
void held_from_memory(const Block *block, PointerEvent event, Frame *frame, Addr reach);

/* A pointer to the block is being stored in a word of an outer frame. */
void held_note_slot(const Block *block, Addr word);

/* Whether that word is known to be the block's, and not left over from an earlier call. */
Bool held_has_slot(const Block *block, Addr word);

/* Ends any flight of the block, and gives it a fate. */
void held_cancel(const Block *block, PointerEvent event);

/* The block's fate, as it would be if its flight ended now. */
PointerEvent held_event_so_far(const Block *block);
