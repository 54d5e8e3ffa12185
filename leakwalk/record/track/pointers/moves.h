/* A *move* is a container's copying of a pointer as it grows, rehashes or rebalances. The new word
 * keeps the trace of the first store, or that code would be blamed for every element. A pointer
 * that goes to another container is not moved, but stored anew.
 *
 * Loads are not seen, so a move is recognised by a store of a pointer and the removal of the same
 * pointer from another word, in either order. The caller holds the recorder's lock. */
#pragma once

#include "record/blocks/block.h"
#include "record/track/pointers/traces.h"

/* A word that a pointer is being stored in, or removed from. */
typedef struct {
    const Block *block; /* The one that the pointer leads to. */
    Addr word, value;
    Addr call; /* Identifies the call that does it. See call_in_progress. */
} PointerWord;

void moves_init(void);
void moves_note_birth(const Block *block);

/* These two take and give entries of the store shadow, with their tags. This gives the word's new
 * entry: `trace`, or that of the word that the pointer has moved from. `before` is the block that
 * the word pointed at until now, or NULL. */
TraceId moves_note_store(const PointerWord *store, const Block *before, TraceId trace);

/* `trace` is the word's old entry. True if the pointer has moved, and its new word has that now. */
bool moves_note_removal(const PointerWord *removal, TraceId trace);
