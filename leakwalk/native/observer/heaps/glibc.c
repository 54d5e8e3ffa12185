#include "native/observer/heaps/glibc.h"

#include "core/base/progress.h"
#include "core/base/text.h"
#include "native/observer/heaps/glibc_caches.h"

typedef struct {
    Glibc glibc;
    size_t main_arenas; /* They come first. A process has one for each copy of libc. */
    Window window;
    ULong link_balance; /* Each link between free chunks counts for, and its way back against. */
    ULong steps, most_steps;
} Reader;

static Addr word_at(const Glibc *glibc, Addr start, size_t index)
{
    return process_word(glibc->process, start + index * glibc->word);
}

/* No size goes to the last bin, so it is always empty, and points at itself. */
static bool is_last_bin(const Glibc *glibc, Addr bin)
{
    return word_at(glibc, bin, 0) == bin - 2 * glibc->word &&
           word_at(glibc, bin, 1) == bin - 2 * glibc->word;
}

/* A lock and flags come first. Up to 2.42 another flag follows, and the fast bins. */
static GlibcArena arena_at(const Glibc *glibc, Addr start, bool has_fast_bins)
{
    enum { NOT_CONTIGUOUS = 2, BIN_MAP_BYTES = 16, SYSTEM_BYTES = 3, LAST_FIELDS = 5 };
    size_t word = glibc->word;
    unsigned fast_bins = !has_fast_bins ? 0 : glibc->alignment == 2 * word ? 10 : 11;
    Addr top_field = start + (has_fast_bins ? ROUND_UP(12, word) + fast_bins * word : 8);
    Addr next_field = top_field + ARENA_BIN_MAP * word + BIN_MAP_BYTES;

    return (GlibcArena){start,
                        next_field + LAST_FIELDS * word,
                        top_field,
                        word_at(glibc, top_field, 0),
                        word_at(glibc, next_field, 0),
                        word_at(glibc, next_field, SYSTEM_BYTES),
                        fast_bins,
                        .is_contiguous = !(word_at(glibc, start + 4, 0) & NOT_CONTIGUOUS)};
}

static Addr last_bin_of(const Glibc *glibc, const GlibcArena *arena)
{
    return arena->top_field + (ARENA_BIN_MAP - 2) * glibc->word;
}

/* The ring of arenas leads back to the main one. The others are in heaps of their own. */
static bool is_main_arena(const Glibc *glibc, const GlibcArena *arena)
{
    enum { MOST_ARENAS = 1 << 14 };
    Addr next = arena->next;

    for (unsigned i = 0; i < MOST_ARENAS && next != arena->start; i++) {
        if (!glibc_may_be_thread_arena(next, glibc->word))
            return false;
        if (!glibc->process->read(glibc->process, next, &(char){0}, 1))
            return glibc->heaps->is_partial;
        next = arena_at(glibc, next, arena->fast_bins).next;
    }
    return next == arena->start;
}

static void look_for_main_arena(Addr address, Addr word, void *data)
{
    Glibc *glibc = data;

    if (word != address - 2 * glibc->word || !is_last_bin(glibc, address))
        return;
    for (int has_fast_bins = 0; has_fast_bins < 2; has_fast_bins++) {
        GlibcArena arena = arena_at(glibc, 0, has_fast_bins);

        arena = arena_at(glibc, address - last_bin_of(glibc, &arena), has_fast_bins);
        if (!glibc_may_be_thread_arena(arena.start, glibc->word) && is_main_arena(glibc, &arena))
            array_add(glibc->arenas, &arena);
    }
}

/* A chunk's header, and its links if it is free. What cannot be read is 0. */
typedef struct {
    Addr size_before, head, forward, back;
} Chunk;

static inline bool read_chunk(Reader *reader, Addr at, Chunk *chunk)
{
    Glibc *glibc = &reader->glibc;
    size_t word = glibc->word;
    Window *window = &reader->window;

    if (UNLIKELY(at < window->start || at >= window->end || window->end - at < 4 * word)) {
        *window = glibc->process->window_at(glibc->process, at);
        if (window->end - at < 4 * word) {
            *chunk = (Chunk){word_at(glibc, at, 0), word_at(glibc, at, 1), word_at(glibc, at, 2),
                             word_at(glibc, at, 3)};
            return glibc->process->read(glibc->process, at + 2 * word - 1, &(char){0}, 1);
        }
    }

    const uint8_t *bytes = window->bytes + (at - window->start);

    *chunk = (Chunk){word_from(bytes, word), word_from(bytes + word, word),
                     word_from(bytes + 2 * word, word), word_from(bytes + 3 * word, word)};
    return true;
}

static ULong hash_of_link(Addr from, Addr to)
{
    return (from * 0x9e3779b97f4a7c15ULL + 1) * (to * 0xc2b2ae3d27d4eb4fULL >> 7);
}

/* Following the lists would read the heap at random. */
static ULong balance_of(Addr chunk, Addr forward, Addr back)
{
    return hash_of_link(chunk, forward) - hash_of_link(back, chunk);
}

typedef enum { AT_TOP, AT_FENCE, AT_MISSING_PART, AT_DAMAGE } Ending;

typedef struct {
    Ending ending;
    Addr end;    /* Of the heap, or else where the walk stopped. */
    Addr before; /* The chunk before that place, or 0. */
    ULong chunks, link_balance;
} Tiling;

/* A heap that could not grow in place ends in two headers with no room for a block. */
static bool is_fence(const Glibc *glibc, Addr at, size_t size)
{
    return size <= 2 * glibc->word && -at % SMALLEST_PAGE >= 2 * glibc->word &&
           -at % SMALLEST_PAGE <= 6 * glibc->word + glibc->alignment;
}

/* Only the next header says whether a chunk is used. False if the two disagree. */
static inline bool take_chunk(Reader *reader, Tiling *tiling, const Chunk *chunk, const Chunk *next)
{
    const Glibc *glibc = &reader->glibc;
    size_t size = chunk->head & ~(Addr)CHUNK_FLAGS;

    if (!(next->head & PREVIOUS_IS_USED)) {
        tiling->link_balance += balance_of(tiling->before, chunk->forward, chunk->back);
        return next->size_before == size;
    }
    if (next->head != PREVIOUS_IS_USED) /* Otherwise it is part of a fence. */
        heaps_add_block(glibc->heaps, tiling->before + 2 * glibc->word, size - glibc->word);
    return true;
}

/* Adds the blocks from one chunk to the end of its heap, which is at or before `limit`. The top
 * chunk, if it is not known, is the one that reaches that. */
static Tiling walk_chunks(Reader *reader, Addr at, Addr limit, Addr top)
{
    const Glibc *glibc = &reader->glibc;
    Tiling tiling = {.ending = AT_DAMAGE};
    Chunk chunk = {0};

    for (Chunk next; (tiling.end = at) < limit && reader->steps++ < reader->most_steps;
         tiling.chunks++) {
        progress("reading the list of blocks", reader->steps, reader->most_steps / 4);
        if (!read_chunk(reader, at, &next)) {
            tiling.ending = glibc->heaps->is_partial ? AT_MISSING_PART : AT_DAMAGE;
            break;
        }

        size_t size = next.head & ~(Addr)CHUNK_FLAGS;

        if ((next.head & CHUNK_IS_MAPPED) || size > limit - at ||
            !(tiling.before ? take_chunk(reader, &tiling, &chunk, &next)
                            : next.head & PREVIOUS_IS_USED))
            break;
        if (at == top || (size == limit - at && (!top || top - at < size))) {
            tiling.ending = AT_TOP;
            tiling.end = at + size;
            break;
        }
        if (tiling.before && is_fence(glibc, at, size)) {
            tiling.ending = AT_FENCE;
            tiling.end = ROUND_UP(at, SMALLEST_PAGE);
            break;
        }
        if (size < glibc->least_chunk || (size & (glibc->alignment - 1)))
            break;
        tiling.before = at;
        chunk = next;
        at += size;
    }
    return tiling;
}

static void note_broken_chunk(const Glibc *glibc, const Tiling *tiling)
{
    if (tiling->before)
        heaps_note_damage(glibc->heaps,
                          "glibc's header at 0x%lX is wrong, as after an overrun of the block at "
                          "0x%lX",
                          tiling->end, tiling->before + 2 * glibc->word);
    else
        heaps_note_damage(glibc->heaps, "glibc's heap has no first chunk at 0x%lX", tiling->end);
}

static void accept(Reader *reader, Addr start, Addr end, const Tiling *tiling)
{
    Heaps *heaps = reader->glibc.heaps;

    heaps_claim(heaps, start, end, SPAN_OF_BLOCKS);
    heaps->overhead += tiling->chunks * reader->glibc.word;
    heaps->allocators |= FOUND_GLIBC;
    reader->link_balance += tiling->link_balance;
}

/* Gives where a heap that may start at a chunk ends, or 0 if there is none. */
static Addr try_heap(Reader *reader, Addr start, Addr limit, Addr top, bool is_likely)
{
    enum { BEYOND_CHANCE = 8 };
    Glibc *glibc = &reader->glibc;
    size_t count = array_size(glibc->heaps->blocks);
    Addr first = glibc_first_chunk(glibc, start);
    Addr head = word_at(glibc, first, 1);

    if ((head & CHUNK_FLAGS) != PREVIOUS_IS_USED)
        return 0;

    Tiling tiling = walk_chunks(reader, first, limit, top);
    bool is_sure =
        is_likely || tiling.chunks >= BEYOND_CHANCE || (top && tiling.ending < AT_MISSING_PART);

    if (tiling.ending == AT_DAMAGE || !is_sure) {
        if (is_likely || (top && tiling.chunks >= BEYOND_CHANCE * BEYOND_CHANCE))
            note_broken_chunk(glibc, &tiling);
        array_truncate(glibc->heaps->blocks, count);
        return 0;
    }
    if (tiling.ending == AT_MISSING_PART)
        tiling.end = limit;
    accept(reader, start, tiling.end, &tiling);
    return tiling.end;
}

/* What the program has taken with sbrk itself lies between the parts. */
static void read_contiguous_heap(Reader *reader, GlibcArena *arena)
{
    const Glibc *glibc = &reader->glibc;
    Addr end = arena->top + (word_at(glibc, arena->top, 1) & ~(Addr)CHUNK_FLAGS);
    Addr start = end - arena->bytes;

    if (start >= end || heaps_unclaimed_end(glibc->heaps, start) < end) {
        heaps_note_damage(glibc->heaps, "glibc's top chunk at 0x%lX has a wrong size", arena->top);
        return;
    }

    Addr at = try_heap(reader, start, end, arena->top, true);

    if (!at)
        note_broken_chunk(glibc, &(Tiling){.end = start});
    while (at && at <= arena->top)
        at = try_heap(reader, at, end, arena->top, false)
                 ?: glibc->heaps->first_written(at + glibc->alignment, end);
    if (heaps_span_at(glibc->heaps, arena->top))
        arena->found_bytes = arena->bytes;
}

bool glibc_thread_heap_at(Process *process, Addr start, ThreadHeap *heap)
{
    const Addr word = process->word_bytes;
    const Addr most = glibc_thread_heap_bytes(word);

    *heap = (ThreadHeap){process_word(process, start), process_word(process, start + word),
                         process_word(process, start + 2 * word),
                         process_word(process, start + 3 * word)};
    return glibc_may_be_thread_arena(heap->arena, word) && heap->previous % most == 0 &&
           heap->size && heap->size <= heap->writable && heap->writable <= most &&
           heap->writable % SMALLEST_PAGE == 0;
}

/* NULL if there is none at that address. */
static GlibcArena *thread_arena(Glibc *glibc, Addr start)
{
    for (size_t i = 0; i < array_size(glibc->arenas); i++) {
        if (ARRAY_AT(GlibcArena, glibc->arenas, i)->start == start)
            return array_at(glibc->arenas, i);
    }
    /* Without fast bins the last bin comes sooner, where with them any may be empty. */
    for (int has_fast_bins = 1; has_fast_bins >= 0; has_fast_bins--) {
        GlibcArena arena = arena_at(glibc, start, has_fast_bins);

        if (is_last_bin(glibc, last_bin_of(glibc, &arena)))
            return array_at(glibc->arenas, array_add(glibc->arenas, &arena));
    }
    return NULL;
}

static void look_for_thread_heap(Addr start, void *data)
{
    Reader *reader = data;
    Glibc *glibc = &reader->glibc;
    ThreadHeap heap;

    if (!glibc_thread_heap_at(glibc->process, start, &heap) ||
        heaps_unclaimed_end(glibc->heaps, start) - start < heap.writable)
        return;

    GlibcArena *arena = thread_arena(glibc, heap.arena);
    Addr header_end = start + heap.arena % glibc_thread_heap_bytes(glibc->word);

    if (!arena && (header_end == heap.arena || !glibc->heaps->is_partial))
        return;

    Addr first = glibc_first_chunk(glibc, header_end == heap.arena ? arena->end : header_end);
    Tiling tiling = walk_chunks(reader, first, start + heap.size, 0);

    if (tiling.ending == AT_DAMAGE ||
        (tiling.ending == AT_FENCE && tiling.end != start + heap.size))
        note_broken_chunk(glibc, &tiling);
    accept(reader, start, start + heap.writable, &tiling);
    if (arena)
        arena->found_bytes += heap.size;
}

/* Gives the size of the mapping, or 0 if no mapped chunk is there. From 2.43 the chunk stops two
 * words short of the end, and its block has one of those. */
static size_t mapped_chunk_at(const Glibc *glibc, Addr start, Addr chunk, size_t *usable)
{
    enum { IN_HUGE_PAGES = 1 };
    Addr head = word_at(glibc, chunk, 1);
    size_t size = head & ~(Addr)CHUNK_FLAGS;
    size_t rest = -(chunk + size) % SMALLEST_PAGE;

    if ((word_at(glibc, chunk, 0) & ~(Addr)IN_HUGE_PAGES) != chunk - start ||
        (head & CHUNK_FLAGS) != CHUNK_IS_MAPPED || size < glibc->least_chunk ||
        (rest && rest != 2 * glibc->word) || chunk + size + rest < chunk)
        return 0;
    *usable = size - (rest ? 1 : 2) * glibc->word;
    return chunk + size + rest - start;
}

/* memalign moves the chunk up, and leaves its first header behind. */
static bool try_mapped_chunk(const Glibc *glibc, Addr start)
{
    Addr first = glibc_first_chunk(glibc, start);
    Addr chunk = first;
    size_t usable;
    size_t bytes = mapped_chunk_at(glibc, start, first, &usable);

    if (!bytes)
        return false;
    for (Addr unit = 2 * glibc->alignment; unit && unit < bytes && chunk == first; unit *= 2) {
        Addr moved = ROUND_UP(first + 2 * glibc->word, unit) - 2 * glibc->word;

        for (int tries = 0; tries < 2 && chunk == first; tries++, moved += unit)
            chunk = mapped_chunk_at(glibc, start, moved, &usable) ? moved : first;
    }
    bytes = mapped_chunk_at(glibc, start, chunk, &usable);
    if (heaps_unclaimed_end(glibc->heaps, start) - start < bytes)
        return false;
    heaps_add_block(glibc->heaps, chunk + 2 * glibc->word, usable);
    heaps_claim(glibc->heaps, start, start + bytes, SPAN_OF_BLOCKS);
    glibc->heaps->overhead += bytes - usable;
    glibc->heaps->allocators |= FOUND_GLIBC;
    return true;
}

/* The first main arena that has more memory than has been found, or NULL. */
static GlibcArena *unfinished_arena(const Reader *reader)
{
    for (size_t i = 0; i < reader->main_arenas; i++) {
        GlibcArena *arena = array_at(reader->glibc.arenas, i);

        if (arena->found_bytes + reader->glibc.alignment <= arena->bytes)
            return arena;
    }
    return NULL;
}

/* Where sbrk fails, the main arena goes on in mappings, of which it keeps no list. In a static
 * program the first thread's variables come before the first heap. */
static void look_for_chunks(Addr page, void *data)
{
    enum { MOST_VARIABLES = 4 * SMALLEST_PAGE };
    Reader *reader = data;
    Glibc *glibc = &reader->glibc;
    GlibcArena *arena = unfinished_arena(reader);

    if (try_mapped_chunk(glibc, page) || !(arena || !reader->main_arenas))
        return;

    bool may_be_unaligned = page - region_at(glibc->heaps->regions, page)->start < MOST_VARIABLES;
    Addr limit = heaps_unclaimed_end(glibc->heaps, page);

    for (Addr at = page; at < MIN(limit, page + (may_be_unaligned ? SMALLEST_PAGE : 1));
         at += glibc->alignment) {
        Addr end = try_heap(reader, at, limit, arena ? arena->top : 0, false);

        if (end && arena)
            arena->found_bytes += end - at + (at > page ? glibc->alignment : 0);
        if (end)
            return;
    }
}

static void check_arenas(Reader *reader)
{
    Glibc *glibc = &reader->glibc;

    for (size_t i = 0; i < array_size(glibc->arenas); i++) {
        const GlibcArena *arena = array_at(glibc->arenas, i);

        if (arena->found_bytes + glibc->alignment <= arena->bytes)
            heaps_note_damage(glibc->heaps,
                              "glibc's arena at 0x%lX has %s B, of which chunks fill only %s B",
                              arena->start, text_number((Long)arena->bytes),
                              text_number((Long)arena->found_bytes));
        if (glibc_may_be_thread_arena(arena->next, glibc->word) &&
            !heaps_span_at(glibc->heaps, arena->next))
            heaps_note_damage(glibc->heaps, "glibc's arena at 0x%lX is in no heap", arena->next);
        if ((uint32_t)word_at(glibc, arena->start, 0))
            glibc->heaps->doubt = text_format("glibc's arena at 0x%lX is locked", arena->start);
        for (unsigned bin = 0; bin < BIN_COUNT; bin++) {
            Addr links = arena->top_field + (ARENA_BINS + 2 * bin) * glibc->word;

            reader->link_balance += balance_of(links - 2 * glibc->word, word_at(glibc, links, 0),
                                               word_at(glibc, links, 1));
        }
    }
    if (reader->link_balance)
        glibc->heaps->doubt = text_intern("glibc's lists of free chunks are broken, as after a "
                                          "write to a freed block");
}

/* Walks that fail can overlap, so all of them together get a few steps for each chunk that fits. */
static ULong steps_allowed(const Glibc *glibc)
{
    ULong bytes = 0;

    for (size_t i = 0; i < array_size(glibc->heaps->regions); i++) {
        const Region *region = array_at(glibc->heaps->regions, i);

        bytes += region->is_writable && !region->is_shared ? region->end - region->start : 0;
    }
    return 4 * MIN(bytes, glibc->heaps->most_bytes) / glibc->least_chunk;
}

void glibc_read(Heaps *heaps)
{
    size_t word = heaps->process->word_bytes;
    Reader reader = {.glibc = {heaps, heaps->process, word,
                               strcmp(heaps->target, "arm") == 0 ? 8 : 16, 4 * word,
                               NEW_ARRAY(GlibcArena)}};
    Glibc *glibc = &reader.glibc;

    reader.most_steps = steps_allowed(glibc);
    heaps_each_variable(heaps, look_for_main_arena, glibc);
    reader.main_arenas = array_size(glibc->arenas);
    for (size_t i = 0; i < reader.main_arenas; i++) {
        GlibcArena *arena = array_at(glibc->arenas, i);

        heaps_claim(heaps, arena->start, arena->end, SPAN_OF_RECORDS);
        if (arena->bytes && arena->is_contiguous &&
            (!heaps->is_partial || word_at(glibc, arena->top, 1)))
            read_contiguous_heap(&reader, arena);
    }
    if (reader.main_arenas || heaps->is_partial) {
        heaps_each_place(heaps, glibc_thread_heap_bytes(word), look_for_thread_heap, &reader);
        heaps_each_place(heaps, SMALLEST_PAGE, look_for_chunks, &reader);
    }
    if (!heaps->is_partial)
        check_arenas(&reader);
    heaps_sort(heaps);
    if (!heaps->damage && (heaps->allocators & FOUND_GLIBC))
        glibc_mark_cached(glibc);
    array_delete(glibc->arenas);
}
