#include "record/track/pointers/stale_copies.h"

#include "core/base/hash_table.h"

static CachedTable leading_to_frees;

void stale_copies_note_free(PointerEvent event)
{
    if (event_kind(event) == NOTE_OVERWRITTEN)
        CACHED_NODE(HashNode, leading_to_frees, event);
}

/* Between two holders, the pointer may as well have been handed on. */
bool stale_copy_outlived(const FullEvent *earlier, const FullEvent *removal)
{
    const WordDetail *owners = &earlier->detail.word;
    const WordDetail *copy = &removal->detail.word;

    return owners->holder && owners->holder == copy->holder && owners->offset != copy->offset &&
           hash_find(&leading_to_frees.all, earlier->event) &&
           !hash_find(&leading_to_frees.all, removal->event);
}
