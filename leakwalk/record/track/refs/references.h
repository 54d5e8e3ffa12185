/* --track=refs while the program runs: adds each change (see counters.h) to its block's log, and
 * keeps some logs of freed blocks. reference_notes.h draws the conclusions. The caller holds the
 * recorder's lock. */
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

/* Just after a change. The word is not negative before it or after. */
WordStatus references_note_change(Addr word, const CountChange *change);

/* If it is set, it hears of each change that is logged. */
extern void (*references_listener)(const Block *, const Counter *, const CountChange *);

/* At the entry to a function that takes or releases a reference to the block at an address. */
void references_note_call(Addr address, int amount);

/* To learn which lines store their references, one block at a time is *watched*: generated code
 * reports each store of this address, to anywhere but a stack. */
extern Addr references_watched;
void references_note_store(Addr instruction);

RefLog references_log(const Block *block);

/* Whether a live block's word has this value now. */
bool references_word_is(const Block *block, const Counter *counter, int value);

/* Some logs of freed blocks: an Array of RefLog, or NULL. */
const Array *references_dead_logs(CounterId counter);
