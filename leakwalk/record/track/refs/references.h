/* --track=refs while the program runs: follows the words that may be reference counts, and keeps
 * some histories of blocks that have ended. reference_notes.h draws the conclusions.
 *
 * The caller holds the recorder's lock. */
#pragma once

#include "record/blocks/block.h"
#include "record/track/refs/ref_logs.h"

/* The running thread's stack with an instruction on top, or with 0 as it is. */
typedef ContextId (*ContextFinder)(Addr instruction);

/* Before the first block is born. */
void references_start(ContextFinder find_context);

typedef enum {
    WORD_IS_FOLLOWED,
    WORD_MAY_BE_FOLLOWED,
    WORD_IS_NO_COUNT, /* For as long as its block lives. */
    WORD_IS_IN_NO_BLOCK,
} WordStatus;

/* Just after a step. Neither of its values is negative. */
WordStatus references_note_change(Addr word, const CountChange *change);

/* At the entry to a function that takes or releases a reference to the block at an address. */
void references_note_call(Addr address, int amount);

/* A reference that is stored is seldom released by the caller of the function that took it. So the
 * recorder tells of stores of this one pointer, to anywhere but a stack. */
extern Addr references_watched;
void references_note_store(Addr instruction);

RefLog references_log(const Block *block);

/* Whether a live block's word has this value now. */
bool references_word_is(const Block *block, const Counter *counter, int value);

/* An Array of History, or NULL. */
const Array *references_dead_logs(CounterId counter);
