/* A frame *holds* a block's pointer if the block was just allocated there, or a pointer to it was
 * just removed from memory: it may now be only in a register or a local. When the frame returns,
 * the pointer passes to the caller if that has a copy. The last frame whose copy was live is where
 * the block was lost, if it was.
 *
 * Storing the pointer does not end this, since it may be stored in a block that is lost with it. A
 * frame holds only a few pointers: those from earlier rounds of a loop are *evicted*. */
#pragma once

#include "record/track/pointers/last_events.h"
#include "valgrind/stacks/stack_map.h"
#include "valgrind/track/locations.h"

void held_pointers_init(void);

/* The block has just been allocated in a context. */
void held_from_allocation(const Block *block, ContextId context);

/* A pointer to the block has been removed from memory by `event`, in a frame of the running thread.
 * That frame now holds it. It passes outwards, copy or no copy, as far as any frame that held it
 * before, and as far as the frame that contains the address `reach`. */
void held_from_memory(const Block *block, const FullEvent *event, Frame *frame, Addr reach);

/* A pointer to the block is being stored in a *slot*: a word of an outer frame. */
void held_note_slot(const Block *block, Addr word);

/* Whether a word is the block's slot, or a local of the frame that holds it. Any other may be
 * stale, from an earlier call. */
Bool held_has_slot(const Block *block, Addr word);

/* No frame holds the block from now on. Its last event is `event`, which can be 0. */
void held_cancel(const Block *block, PointerEvent event);

/* The same for a block that is being freed. */
void held_note_free(const Block *block);

/* The block's last event, as it would be if the frame that holds it dropped it now. */
FullEvent held_event_so_far(const Block *block);

/* The last event if that took the pointer out of memory, or else one that is 0. O(1). */
FullEvent held_latest_removal(const Block *block);

/* Takes the event of a frame that got the pointer because a callee stored it in a local. Gives the
 * callee's event, or NULL if that is not so or has been forgotten. */
const FullEvent *held_event_of_filler(const FullEvent *event);

/* In a listener of recorder_watch: where the caller has copies of a pointer. */
Locations held_copies_in_caller(Addr pointer, Addr sp);
