/* A container moves its pointers as it grows, rehashes or rebalances. A pointer that is moved keeps
 * the trace of its first store, or the move would take the blame for all of them. One that goes
 * from one container to another does not.
 *
 * No load is seen, so a move is known by its two halves: a store of a pointer, and the removal of
 * the same pointer from another word. The caller holds the recorder's lock. */
#pragma once

#include "record/blocks/block.h"
#include "record/track/pointers/traces.h"

/* One half. */
typedef struct {
    const Block *block; /* That is pointed at. */
    Addr word, value;
    Addr call; /* Differs between the calls that are in progress at about the same time. */
} PointerWord;

void moves_init(void);
void moves_note_birth(const Block *block);

/* Traces here have their tags.
 *
 * Gives the trace that the word is to have: `trace`, or that of the word that the pointer has come
 * from. `before` is the block that the word pointed at until now, or NULL. */
TraceId moves_note_store(const PointerWord *store, const Block *before, TraceId trace);

/* `trace` is what the word had. True if the pointer has moved, and its new word has that now. */
bool moves_note_removal(const PointerWord *removal, TraceId trace);
