/* The page map names every page of a span in use, but only the ends of a free one. */
#include "record/blocks/pages.h"

#include "core/base/arena.h"
#include "core/base/table.h"
#include "record/process/process.h"

enum {
    REGION_BYTES = 4 << 20,   /* Mapped at a time. Valgrind can track only 30,000 mappings. */
    DIRTY_RESERVE = 4 << 20,  /* Kept resident for reuse, with a share of what is in use. */
    ZERO_BY_KERNEL = 1 << 20, /* From here, zeroing pages that may never be used costs too much. */
    EXACT_BINS = 64,
    BINS = EXACT_BINS + 8 * sizeof(size_t),
};

Span **page_map[PAGE_MAP_LEAVES];
PageRepairs page_repairs;

static struct {
    Span *bins[2][BINS]; /* By SPAN_DIRTY or SPAN_CLEAN, then by size. */
    size_t free_bytes[2];
    size_t mapped_bytes;
} pages;

void span_list_add(Span **list, Span *span)
{
    span->previous = NULL;
    span->next = *list;
    if (*list)
        (*list)->previous = span;
    *list = span;
}

void span_list_remove(Span **list, Span *span)
{
    *(span->previous ? &span->previous->next : list) = span->next;
    if (span->next)
        span->next->previous = span->previous;
}

static void map_pages(Addr start, size_t bytes, Span *span)
{
    for (uintptr_t page = start >> PAGE_BITS; bytes; page++, bytes -= PAGE_BYTES) {
        Span ***leaf = &page_map[page >> PAGE_MAP_LEAF_BITS];

        if (!*leaf)
            *leaf = NEW_ZEROED(Span *, 1 << PAGE_MAP_LEAF_BITS);
        (*leaf)[page & ((1 << PAGE_MAP_LEAF_BITS) - 1)] = span;
    }
}

static void map_ends(const Span *span, Span *value)
{
    map_pages(span->start, PAGE_BYTES, value);
    map_pages(span->start + span->bytes - PAGE_BYTES, PAGE_BYTES, value);
}

static unsigned bin_of(size_t bytes)
{
    size_t count = bytes >> PAGE_BITS;

    if (count < EXACT_BINS)
        return count;
    return EXACT_BINS + __builtin_clzl(EXACT_BINS) - __builtin_clzl(count);
}

/* Side by side, since a look at any pointer reads one, and they then stay in the cache. */
static struct {
    Table all;
    Span *unused;
} spans;

static void retire(Span *span)
{
    span->next = spans.unused;
    spans.unused = span;
}

static Span *new_span(Addr start, size_t bytes, SpanKind kind)
{
    unsigned number = spans.all.count;
    Span *span = spans.unused ?: TABLE_REACH(Span, spans.all, number);

    spans.unused = span->next;
    *span = (Span){.start = start, .bytes = bytes, .kind = kind};
    return span;
}

static void withdraw(Span *span)
{
    span_list_remove(&pages.bins[span->kind][bin_of(span->bytes)], span);
    pages.free_bytes[span->kind] -= span->bytes;
    map_ends(span, NULL);
}

static void absorb(Span *span, Span *neighbour)
{
    if (!neighbour || neighbour->kind != span->kind)
        return;
    withdraw(neighbour);
    span->start = MIN(span->start, neighbour->start);
    span->bytes += neighbour->bytes;
    retire(neighbour);
}

/* Takes a free span whose pages are not in the map. */
static void deposit(Span *span)
{
    absorb(span, span_at(span->start - 1));
    absorb(span, span_at(span->start + span->bytes));
    span_list_add(&pages.bins[span->kind][bin_of(span->bytes)], span);
    pages.free_bytes[span->kind] += span->bytes;
    map_ends(span, span);
}

void pages_zero(Addr start, size_t bytes)
{
    Addr first = ROUND_UP(start, process_page_bytes());
    Addr end = ROUND_DOWN(start + bytes, process_page_bytes());

    if (bytes >= ZERO_BY_KERNEL && process_discard_pages(first, end - first)) {
        memset((void *)start, 0, first - start);
        memset((void *)end, 0, start + bytes - end);
    } else {
        memset((void *)start, 0, bytes);
    }
}

/* Gives a withdrawn clean span's addresses back, as far as they are whole pages of the system. */
static void unmap(Span *span)
{
    Addr start = ROUND_UP(span->start, process_page_bytes());
    Addr end = ROUND_DOWN(span->start + span->bytes, process_page_bytes());

    if (!process_unmap_heap(start, end - start)) {
        deposit(span);
        return;
    }
    pages.mapped_bytes -= end - start;
    if (span->start < start)
        deposit(new_span(span->start, start - span->start, SPAN_CLEAN));
    if (end < span->start + span->bytes)
        deposit(new_span(end, span->start + span->bytes - end, SPAN_CLEAN));
    retire(span);
}

static void make_clean(Span *span)
{
    withdraw(span);
    /* The kernel refuses for locked memory, and for part of one of its own larger pages. */
    if (span->bytes % process_page_bytes() || !process_discard_pages(span->start, span->bytes))
        pages_zero(span->start, span->bytes);
    span->kind = SPAN_CLEAN;
    deposit(span);
    if (span->bytes >= 2 * REGION_BYTES) {
        withdraw(span);
        unmap(span);
    }
}

/* The largest go first, since they cost the fewest system calls. */
static void clean_down_to(size_t dirty_bytes)
{
    for (int bin = BINS - 1; pages.free_bytes[SPAN_DIRTY] > dirty_bytes; bin--) {
        while (pages.bins[SPAN_DIRTY][bin] && pages.free_bytes[SPAN_DIRTY] > dirty_bytes)
            make_clean(pages.bins[SPAN_DIRTY][bin]);
    }
}

static Span *find_free(SpanKind kind, size_t bytes)
{
    enum { MOST_MISFITS = 16 };

    for (unsigned bin = bin_of(bytes); bin < BINS; bin++) {
        Span *span = pages.bins[kind][bin];

        for (int tries = 0; span && tries < MOST_MISFITS; span = span->next, tries++) {
            if (span->bytes >= bytes)
                return span;
        }
    }
    return NULL;
}

static Span *map_region(size_t bytes)
{
    bytes = ROUND_UP(MAX(bytes + PAGE_BYTES, REGION_BYTES), process_page_bytes());
    Addr mapped = process_map_heap(bytes);

    if (!mapped)
        return NULL;
    CHECK((mapped + bytes - 1) >> PAGE_BITS >> PAGE_MAP_LEAF_BITS < PAGE_MAP_LEAVES);
    /* A pointer to the end of the program's own mapping must not be one to a block. */
    size_t gap = span_at(mapped - 1) ? 0 : PAGE_BYTES;
    pages.mapped_bytes += bytes - gap;
    Span *span = new_span(mapped + gap, bytes - gap, SPAN_CLEAN);
    deposit(span);
    return span;
}

static Span *find_or_map(size_t bytes)
{
    Span *span = find_free(SPAN_DIRTY, bytes) ?: find_free(SPAN_CLEAN, bytes) ?: map_region(bytes);

    if (span)
        return span;
    clean_down_to(0); /* This joins dirty spans with their clean neighbours. */
    return find_free(SPAN_CLEAN, bytes) ?: map_region(bytes);
}

/* Keeps [start, start + bytes) of a free span, and leaves the rest free. */
static void carve(Span *span, Addr start, size_t bytes)
{
    Addr end = span->start + span->bytes;

    withdraw(span);
    if (span->start < start)
        deposit(new_span(span->start, start - span->start, span->kind));
    if (start + bytes < end)
        deposit(new_span(start + bytes, end - start - bytes, span->kind));
    span->start = start;
    span->bytes = bytes;
}

Span *pages_take(size_t bytes, size_t alignment)
{
    size_t needed = bytes + alignment - PAGE_BYTES;
    Span *span = (ptrdiff_t)needed > 0 && needed >= bytes ? find_or_map(needed) : NULL;

    if (span) {
        carve(span, ROUND_UP(span->start, alignment), bytes);
        map_pages(span->start, bytes, span);
    }
    return span;
}

void pages_give_back(Span *span)
{
    size_t reserve = DIRTY_RESERVE + pages_totals().in_use / 16;

    if (span->is_altered)
        page_repairs.renew(span->start, span->bytes);
    span->is_altered = span->is_plain_slab = false;
    map_pages(span->start, span->bytes, NULL);
    platform_release(span->columns);
    span->columns = NULL;
    span->kind = SPAN_DIRTY;
    deposit(span);
    if (pages.free_bytes[SPAN_DIRTY] > reserve)
        clean_down_to(reserve / 2);
}

bool pages_extend(Span *span, size_t bytes)
{
    Span *neighbour = span_at(span->start + span->bytes);
    size_t more = bytes - span->bytes;

    if (!neighbour || neighbour->kind > SPAN_CLEAN || neighbour->bytes < more)
        return false;
    carve(neighbour, neighbour->start, more);
    if (neighbour->kind == SPAN_DIRTY)
        pages_zero(neighbour->start, more);
    map_pages(neighbour->start, more, span);
    span->bytes = bytes;
    retire(neighbour);
    return true;
}

void pages_trim(Span *span, size_t bytes)
{
    Span *rest = new_span(span->start + bytes, span->bytes - bytes, span->kind);

    rest->is_altered = span->is_altered;
    span->bytes = bytes;
    pages_give_back(rest);
}

void pages_note_altered(Addr start, size_t bytes)
{
    const uintptr_t leaf_pages = 1 << PAGE_MAP_LEAF_BITS;
    uintptr_t last = MIN((start + bytes - 1) >> PAGE_BITS, PAGE_MAP_LEAVES * leaf_pages - 1);

    for (uintptr_t page = start >> PAGE_BITS; bytes && page <= last; page++) {
        Span *span = span_at(page << PAGE_BITS);

        if (span && span->kind > SPAN_CLEAN) {
            span->is_altered = true;
            span->is_plain_slab = false;
            page = (span->start + span->bytes - 1) >> PAGE_BITS;
        } else if (!page_map[page >> PAGE_MAP_LEAF_BITS]) {
            page |= leaf_pages - 1;
        }
    }
}

Span *pages_next_span(Addr address)
{
    for (uintptr_t page = address >> PAGE_BITS; page >> PAGE_MAP_LEAF_BITS < PAGE_MAP_LEAVES;
         page++) {
        Span *span = span_at(page << PAGE_BITS);

        if (span && span->kind > SPAN_CLEAN)
            return span;
        if (!page_map[page >> PAGE_MAP_LEAF_BITS])
            page |= (1 << PAGE_MAP_LEAF_BITS) - 1;
    }
    return NULL;
}

PageTotals pages_totals(void)
{
    size_t dirty = pages.free_bytes[SPAN_DIRTY];
    size_t clean = pages.free_bytes[SPAN_CLEAN];

    return (PageTotals){pages.mapped_bytes - dirty - clean, dirty, clean};
}

size_t pages_count_free_spans(void)
{
    size_t count = 0;

    for (SpanKind kind = SPAN_DIRTY; kind <= SPAN_CLEAN; kind++) {
        for (unsigned bin = 0; bin < BINS; bin++) {
            for (const Span *span = pages.bins[kind][bin]; span; span = span->next)
                count++;
        }
    }
    return count;
}

bool pages_release_dirty(void)
{
    bool any = pages.free_bytes[SPAN_DIRTY] != 0;

    clean_down_to(0);
    return any;
}

static bool free_span_is_valid(const Span *span, SpanKind kind, unsigned bin)
{
    const Span *above = span_at(span->start + span->bytes);

    return span->kind == kind && bin_of(span->bytes) == bin && span_at(span->start) == span &&
           span_at(span->start + span->bytes - 1) == span && !(above && above->kind == kind) &&
           (!span->next || span->next->previous == span);
}

bool pages_are_valid(void)
{
    size_t bytes[SPAN_LARGE + 1] = {0};

    for (SpanKind kind = SPAN_DIRTY; kind <= SPAN_CLEAN; kind++) {
        for (unsigned bin = 0; bin < BINS; bin++) {
            for (const Span *span = pages.bins[kind][bin]; span; span = span->next) {
                if (!free_span_is_valid(span, kind, bin))
                    return false;
                bytes[kind] += span->bytes;
            }
        }
    }
    for (Span *span = pages_next_span(0); span; span = pages_next_span(span->start + span->bytes)) {
        for (size_t offset = 0; offset < span->bytes; offset += PAGE_BYTES)
            bytes[span->kind] += span_at(span->start + offset) == span ? PAGE_BYTES : 0;
    }
    PageTotals totals = pages_totals();
    return bytes[SPAN_DIRTY] == totals.dirty && bytes[SPAN_CLEAN] == totals.clean &&
           bytes[SPAN_SLAB] + bytes[SPAN_LARGE] == totals.in_use;
}
