#include "record/heap/chunks.h"

#include "record/heap/foreign_ledger.h"

typedef struct {
    ForeignHeap *heap;
    Block *block;
    size_t offset;
} Content;

static AddressRange latest_left = {1, 0};

/* The chunk itself stays, and so does any that it lies in. */
static bool is_content(const Block *block, Addr start, size_t size)
{
    return block->size <= start + size - block->start &&
           (block->start != start || !site_is_of_chunks(block->owner.site) ||
            block->size + block->padding < size);
}

Array *chunk_take_contents(Addr start, size_t size)
{
    Array *contents = NEW_ARRAY(Content);

    for (ForeignHeap *heap = foreign_heaps; heap; heap = heap->next) {
        Block *block;

        for (Addr end = start + size;
             end > start && (block = foreign_at_or_below(heap, end - 1)) && block->start >= start;
             end = block->start) {
            if (is_content(block, start, size)) {
                array_add(contents, &(Content){heap, block, block->start - start});
                foreign_detach(heap, block);
            }
        }
    }
    return contents;
}

static void put_content(Content content, Addr start, size_t size)
{
    Block *block = content.block;
    size_t room = size - MIN(size, content.offset);
    bool fits = room && block->size + block->padding <= room;

    if (!fits) {
        Block whole = *block;

        heap_commit(0, heap_note_death(&whole, DEATH_RESIZED, CONTEXT_UNKNOWN));
        block->size = MIN(block->size, room);
        block->padding = 0;
    }
    if (!room) {
        foreign_discard(block);
        return;
    }
    const Block *stale = foreign_starting_at(content.heap, start + content.offset);
    if (stale)
        heap_free_foreign(content.heap, stale, CONTEXT_UNKNOWN);
    bool moves = block->start != start + content.offset;
    foreign_attach(content.heap, block, start + content.offset);
    if (moves && !site_is_of_chunks(block->owner.site))
        TELL_OBSERVERS(moved, block);
    if (!fits)
        heap_commit(heap_note_birth(block), 0);
}

void chunk_put_contents(Array *contents, Addr start, size_t size)
{
    AddressRange left = {~(Addr)0, 0};

    /* Lowest first, which is how the index takes them fastest. */
    for (size_t i = array_size(contents); i-- > 0;) {
        Content content = *ARRAY_AT(Content, contents, i);

        if (content.block->start != start + content.offset || content.offset >= size)
            left = (AddressRange){MIN(left.first, content.block->start),
                                  MAX(left.last, content.block->start)};
        put_content(content, start, size);
    }
    if (left.last)
        latest_left = left;
    array_delete(contents);
}

void chunk_resize(Addr old_start, size_t old_size, Addr start, size_t size)
{
    if (start != old_start || size < old_size)
        chunk_put_contents(chunk_take_contents(old_start, old_size), start, size);
}

bool chunk_has_just_left(Addr address)
{
    return latest_left.first <= address && address <= latest_left.last;
}
