#include "record/heap/observers.h"

#include "record/blocks/all_blocks.h"
#include "record/blocks/allocator.h"
#include "record/blocks/columns.h"

Observer *heap_observers;

void observers_add(Observer *observer)
{
    observer->next = heap_observers;
    heap_observers = observer;
}

void observers_note_birth(Block block)
{
    columns_fill(&block);
    if (!site_is_of_chunks(block.owner.site))
        TELL_OBSERVERS(born, &block);
}

void observers_note_death(const Block *block)
{
    if (!site_is_of_chunks(block->owner.site))
        TELL_OBSERVERS(dying, block);
}

void observers_note_free(Addr start)
{
    Block block;

    if (allocator_find(start, &block) && block.start == start)
        observers_note_death(&block);
}

ContextId observers_stored_in(Addr word)
{
    for (const Observer *observer = heap_observers; observer; observer = observer->next) {
        if (observer->stored_in)
            return observer->stored_in(word);
    }
    return CONTEXT_UNKNOWN;
}
