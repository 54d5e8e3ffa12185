/* A *stale copy* is a pointer that outlives its owner's, as in a scratch field. Its removal is the
 * last event of a lost block, but not the mistake. Blocks that are freed show which is which: the
 * owner's pointer is taken out on the way to the free, and the copy is left dangling. The caller
 * holds the recorder's lock. */
#pragma once

#include "record/track/pointers/last_events.h"

/* A frame has freed a block that it got by this event. */
void stale_copies_note_free(PointerEvent event);

/* Takes a block's last event, and a later removal by a store that has overwritten dangling
 * pointers. True if the earlier one removed the owner's pointer. */
bool stale_copy_outlived(const FullEvent *earlier, const FullEvent *removal);
