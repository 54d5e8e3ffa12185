/* The Boehm collector frees blocks with no call, so after each collection we read its mark bits. */
#pragma once

#include "record/blocks/foreign.h"
#include "valgrind/platform/valgrind_api.h"

void boehm_start(ForeignHeap *heap, const DebugInfo *object);

/* Has `on_collection` called where the collector counts a collection. Its marks are not final until
 * the caller of that function returns: pass that frame's stack pointer to boehm_note_collection,
 * and every watched return to boehm_note_return. */
IRSB *boehm_instrument(Addr code_address, IRSB *original, void (*on_collection)(void));
void boehm_note_collection(Addr sp);
void boehm_note_return(Addr sp);
