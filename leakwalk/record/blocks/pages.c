/* The page map names every page of a span in use, but only the ends of a free one. */
#include "heap/pages.h"

#include "base/containers.h"

enum {
    REGION_BYTES = 4 << 20,   /* Mapped at a time. Valgrind can track only 30,000 mappings. */
    DIRTY_RESERVE = 4 << 20,  /* Kept resident for reuse, with a share of what is in use. */
    ZERO_BY_KERNEL = 1 << 20, /* From here, zeroing pages that may never be used costs too much. */
    EXACT_BINS = 64,
    BINS = EXACT_BINS + 8 * sizeof(SizeT),
    ADVISE_DONT_NEED = 4,
};

Span **page_map[PAGE_MAP_LEAVES];

static struct {
    Span *bins[2][BINS]; /* By SPAN_DIRTY or SPAN_CLEAN, then by size. */
    SizeT free_bytes[2];
    SizeT mapped_bytes;
    PoolAlloc *records;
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

static void map_pages(Addr start, SizeT bytes, Span *span)
{
    for (UWord page = start >> PAGE_BITS; bytes; page++, bytes -= PAGE_BYTES) {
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

static UInt bin_of(SizeT bytes)
{
    SizeT count = bytes >> PAGE_BITS;

    if (count < EXACT_BINS)
        return count;
    return EXACT_BINS + __builtin_clzl(EXACT_BINS) - __builtin_clzl(count);
}

static Span *new_span(Addr start, SizeT bytes, SpanKind kind)
{
    if (!pages.records)
        pages.records = VG_(newPA)(sizeof(Span), 256, VG_(malloc), "Span", VG_(free));
    Span *span = VG_(allocEltPA)(pages.records);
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
    VG_(freeEltPA)(pages.records, neighbour);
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

void pages_zero(Addr start, SizeT bytes)
{
    Addr first = VG_PGROUNDUP(start);
    Addr end = VG_PGROUNDDN(start + bytes);

    if (bytes >= ZERO_BY_KERNEL &&
        !sr_isError(system_call(__NR_madvise, first, end - first, ADVISE_DONT_NEED))) {
        VG_(memset)((void *)start, 0, first - start);
        VG_(memset)((void *)end, 0, start + bytes - end);
    } else {
        VG_(memset)((void *)start, 0, bytes);
    }
}

/* Gives a withdrawn clean span's addresses back, as far as they are whole pages of the system. */
static void unmap(Span *span)
{
    Addr start = VG_PGROUNDUP(span->start);
    Addr end = VG_PGROUNDDN(span->start + span->bytes);
    Bool held_code;

    if (sr_isError(VG_(am_munmap_client)(&held_code, start, end - start))) {
        deposit(span);
        return;
    }
    if (held_code)
        VG_(discard_translations)(start, end - start, "leakwalk");
    pages.mapped_bytes -= end - start;
    if (span->start < start)
        deposit(new_span(span->start, start - span->start, SPAN_CLEAN));
    if (end < span->start + span->bytes)
        deposit(new_span(end, span->start + span->bytes - end, SPAN_CLEAN));
    VG_(freeEltPA)(pages.records, span);
}

static void make_clean(Span *span)
{
    withdraw(span);
    /* The kernel refuses for locked memory, and for part of one of its own larger pages. */
    if (span->bytes % VKI_PAGE_SIZE ||
        sr_isError(system_call(__NR_madvise, span->start, span->bytes, ADVISE_DONT_NEED)))
        pages_zero(span->start, span->bytes);
    span->kind = SPAN_CLEAN;
    deposit(span);
    if (span->bytes >= 2 * REGION_BYTES) {
        withdraw(span);
        unmap(span);
    }
}

/* The largest go first, since they cost the fewest system calls. */
static void clean_down_to(SizeT dirty_bytes)
{
    for (Int bin = BINS - 1; pages.free_bytes[SPAN_DIRTY] > dirty_bytes; bin--) {
        while (pages.bins[SPAN_DIRTY][bin] && pages.free_bytes[SPAN_DIRTY] > dirty_bytes)
            make_clean(pages.bins[SPAN_DIRTY][bin]);
    }
}

static Span *find_free(SpanKind kind, SizeT bytes)
{
    enum { MOST_MISFITS = 16 };

    for (UInt bin = bin_of(bytes); bin < BINS; bin++) {
        Span *span = pages.bins[kind][bin];

        for (Int tries = 0; span && tries < MOST_MISFITS; span = span->next, tries++) {
            if (span->bytes >= bytes)
                return span;
        }
    }
    return NULL;
}

static Span *map_region(SizeT bytes)
{
    bytes = VG_PGROUNDUP(MAX(bytes + PAGE_BYTES, REGION_BYTES));
    SysRes mapped = VG_(am_mmap_client_heap)(bytes, VKI_PROT_READ | VKI_PROT_WRITE);

    if (sr_isError(mapped))
        return NULL;
    tl_assert((sr_Res(mapped) + bytes - 1) >> PAGE_BITS >> PAGE_MAP_LEAF_BITS < PAGE_MAP_LEAVES);
    /* A pointer to the end of the program's own mapping must not be one to a block. */
    SizeT gap = span_at(sr_Res(mapped) - 1) ? 0 : PAGE_BYTES;
    pages.mapped_bytes += bytes - gap;
    Span *span = new_span(sr_Res(mapped) + gap, bytes - gap, SPAN_CLEAN);
    deposit(span);
    return span;
}

static Span *find_or_map(SizeT bytes)
{
    Span *span = find_free(SPAN_DIRTY, bytes) ?: find_free(SPAN_CLEAN, bytes) ?: map_region(bytes);

    if (span)
        return span;
    clean_down_to(0); /* This joins dirty spans with their clean neighbours. */
    return find_free(SPAN_CLEAN, bytes) ?: map_region(bytes);
}

/* Keeps [start, start + bytes) of a free span, and leaves the rest free. */
static void carve(Span *span, Addr start, SizeT bytes)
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

Span *pages_take(SizeT bytes, SizeT alignment)
{
    SizeT needed = bytes + alignment - PAGE_BYTES;
    Span *span = (SSizeT)needed > 0 && needed >= bytes ? find_or_map(needed) : NULL;

    if (span) {
        carve(span, VG_ROUNDUP(span->start, alignment), bytes);
        map_pages(span->start, bytes, span);
    }
    return span;
}

void pages_give_back(Span *span)
{
    SizeT reserve = DIRTY_RESERVE + pages_totals().in_use / 16;

    map_pages(span->start, span->bytes, NULL);
    span->kind = SPAN_DIRTY;
    deposit(span);
    if (pages.free_bytes[SPAN_DIRTY] > reserve)
        clean_down_to(reserve / 2);
}

Bool pages_extend(Span *span, SizeT bytes)
{
    Span *neighbour = span_at(span->start + span->bytes);
    SizeT more = bytes - span->bytes;

    if (!neighbour || neighbour->kind > SPAN_CLEAN || neighbour->bytes < more)
        return False;
    carve(neighbour, neighbour->start, more);
    if (neighbour->kind == SPAN_DIRTY)
        pages_zero(neighbour->start, more);
    map_pages(neighbour->start, more, span);
    span->bytes = bytes;
    VG_(freeEltPA)(pages.records, neighbour);
    return True;
}

void pages_trim(Span *span, SizeT bytes)
{
    Span *rest = new_span(span->start + bytes, span->bytes - bytes, span->kind);

    span->bytes = bytes;
    pages_give_back(rest);
}

Span *pages_next_span(Addr address)
{
    for (UWord page = address >> PAGE_BITS; page >> PAGE_MAP_LEAF_BITS < PAGE_MAP_LEAVES; page++) {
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
    SizeT dirty = pages.free_bytes[SPAN_DIRTY];
    SizeT clean = pages.free_bytes[SPAN_CLEAN];

    return (PageTotals){pages.mapped_bytes - dirty - clean, dirty, clean};
}
