/* A block was lost when its holder was freed. One of the calls that led to that free was the
 * holder's teardown, and that is where the block was forgotten. */
#pragma once

#include "record/track/pointers/last_events.h"
#include "valgrind/stacks/shadow_stack.h"

/* The call on top of a stack is freeing a holder. Keeps its first bytes, and the paths of the calls
 * that led to it, for as long as there is room, and gives a number for them. O(1). */
uint32_t freed_holders_note_paths(const Frame *top, PointerEvent event, const Block *holder);

/* Takes a NOTE_HOLDER_FREED with its holder and offset, and improves it if the code allows. */
void freed_holders_explain(Note *note, const FullEvent *event);
