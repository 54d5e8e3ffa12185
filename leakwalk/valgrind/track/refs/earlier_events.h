/* A followed block keeps some events from before its last. A balance can blame an earlier removal,
 * and a copy of uninitialised memory can bring back a pointer that was already lost. */
#pragma once

#include "record/track/refs/followed_blocks.h"

/* The block's last event is about to give way to a removal. */
void earlier_events_note_removal(const Block *block);

/* A pointer to it is being stored, and has not been counted yet. */
void earlier_events_note_store(Followed *followed, TraceId trace);

/* The removal with a trace, if it is the block's last event or has been kept. Or 0. */
FullEvent earlier_events_find(const Followed *followed, const Block *block, TraceId removal);

/* The note of where the block was lost, if a stray copy was made afterwards and never used. The
 * last use is a count of its events. The context is unknown if that is not so. */
Note earlier_events_before_stray_copy(const Followed *followed, unsigned last_use);
