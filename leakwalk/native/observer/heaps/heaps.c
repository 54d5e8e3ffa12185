#include "native/observer/heaps/heaps.h"

#include "core/base/text.h"

void heaps_destroy(Heaps *heaps)
{
    array_delete(heaps->blocks);
    heaps->blocks = NULL;
    range_remove(&heaps->spans, 0, ~(Addr)0, NULL, NULL);
}

/* The index of the first block that starts before the one before it ends, or their number. */
static size_t first_out_of_order(const Array *blocks)
{
    const FoundBlock *all = blocks->elements;
    size_t i = MIN(blocks->count, 1);

    while (i < blocks->count && all[i].start >= (ULong)all[i - 1].start + all[i - 1].size)
        i++;
    return i;
}

/* Most blocks are in order already, so only the rest are sorted, and merged in from the top. */
void heaps_sort(Heaps *heaps)
{
    FoundBlock *all = heaps->blocks->elements;
    size_t count = heaps->blocks->count;
    size_t sorted = first_out_of_order(heaps->blocks);

    if (sorted == count)
        return;

    Array *rest = NEW_ARRAY(FoundBlock);

    array_add_many(rest, all + sorted, count - sorted);
    ARRAY_SORT_BY(FoundBlock, rest, start);
    for (size_t left = rest->count; left;) {
        const FoundBlock *last = array_at(rest, left - 1);
        FoundBlock *to = &all[sorted + left - 1];

        if (sorted && all[sorted - 1].start > last->start) {
            *to = all[--sorted];
        } else {
            *to = *last;
            left--;
        }
    }
    array_delete(rest);
    if ((sorted = first_out_of_order(heaps->blocks)) < count)
        heaps_note_damage(heaps, "two blocks overlap at 0x%lX", all[sorted].start);
}

FoundBlock *heaps_block_holding(const Heaps *heaps, Addr address)
{
    size_t below = ARRAY_COUNT_UP_TO(FoundBlock, heaps->blocks, start, address);
    FoundBlock *block = below ? array_at(heaps->blocks, below - 1) : NULL;

    return block && address - block->start < block->size ? block : NULL;
}

FoundBlock *heaps_block_at(const Heaps *heaps, Addr start)
{
    FoundBlock *block = heaps_block_holding(heaps, start);

    return block && block->start == start ? block : NULL;
}

void heaps_drop_unused(Heaps *heaps)
{
    FoundBlock *all = heaps->blocks->elements;
    size_t kept = 0;

    for (size_t i = 0; i < heaps->blocks->count; i++) {
        if (all[i].use == BLOCK_IS_OWN)
            heaps->overhead += all[i].size;
        else if (all[i].use != BLOCK_IS_CACHED)
            all[kept++] = all[i];
    }
    array_truncate(heaps->blocks, kept);
}

const HeapSpan *heaps_span_at(const Heaps *heaps, Addr address)
{
    const HeapSpan *span = range_from(&heaps->spans, address);

    return span && span->range.first <= address ? span : NULL;
}

/* Neighbours are joined, since an allocator can have a million. */
void heaps_claim(Heaps *heaps, Addr start, Addr end, HeapSpanKind kind)
{
    const HeapSpan *before = start ? heaps_span_at(heaps, start - 1) : NULL;

    if (start >= end)
        return;
    if (before && before->kind == kind)
        start = before->range.first;
    range_remove(&heaps->spans, start, end - 1, NULL, NULL);
    range_add(&heaps->spans, start, end - 1, &(HeapSpan){.kind = kind});
}

static bool is_private_data(const Region *region)
{
    return region->is_readable && region->is_writable && !region->is_shared;
}

/* The kernel can list one mapping as several regions. */
Addr heaps_unclaimed_end(const Heaps *heaps, Addr start)
{
    const HeapSpan *span = range_from(&heaps->spans, start);
    Addr limit = span ? MAX(span->range.first, start) : ~(Addr)0;
    Addr end = start;

    for (const Region *region; end < limit && (region = region_at(heaps->regions, end)) &&
                               is_private_data(region) && !region_has_file(region);)
        end = region->end;
    return MIN(end, limit);
}

/* The first address of [at, end) that is in no span, or `end`. */
static Addr skip_spans(const Heaps *heaps, Addr at, Addr end)
{
    for (const HeapSpan *span; at < end && (span = heaps_span_at(heaps, at));)
        at = MIN(range_last(&span->range), end - 1) + 1;
    return at;
}

/* An allocator has written its header, so memory that was never touched is passed over. */
void heaps_each_place(Heaps *heaps, Addr step, PlaceVisitor visit, void *data)
{
    for (size_t i = 0; i < array_size(heaps->regions); i++) {
        const Region *region = array_at(heaps->regions, i);

        if (!is_private_data(region) || region_has_file(region))
            continue;
        for (Addr at = region->start; (at = skip_spans(heaps, at, region->end)) < region->end;) {
            Addr next = MIN(at | (step - 1), region->end - 1) + 1;
            Addr written = heaps->first_written(at, region->end);

            if (written == at && at % step == 0)
                visit(at, data);
            at = MAX(next, written);
        }
    }
}

typedef struct {
    unsigned word_bytes;
    WordVisitor visit;
    void *data;
} WordSweep;

static void visit_words(Addr start, const uint8_t *bytes, size_t count, void *data)
{
    const WordSweep *sweep = data;
    unsigned word_bytes = sweep->word_bytes;

    for (size_t at = -start % word_bytes; at + word_bytes <= count; at += word_bytes) {
        Addr word = word_from(bytes + at, word_bytes);

        if (word)
            sweep->visit(start + at, word, sweep->data);
    }
}

void heaps_each_word_in(Heaps *heaps, Addr start, Addr end, WordVisitor visit, void *data)
{
    Process *process = heaps->process;

    process->each_written_run(process, NULL, start, end, visit_words,
                              &(WordSweep){process->word_bytes, visit, data});
}

static void each_unclaimed_word(Heaps *heaps, Addr at, Addr end, WordVisitor visit, void *data)
{
    for (Addr next; (at = skip_spans(heaps, at, end)) < end; at = next) {
        const HeapSpan *span = range_from(&heaps->spans, at);

        next = span ? MIN(span->range.first, end) : end;
        heaps_each_word_in(heaps, at, next, visit, data);
    }
}

void heaps_each_word(Heaps *heaps, WordVisitor visit, void *data)
{
    for (size_t i = 0; i < array_size(heaps->regions); i++) {
        const Region *region = array_at(heaps->regions, i);

        if (is_private_data(region))
            each_unclaimed_word(heaps, region->start, region->end, visit, data);
    }
}

/* Zeroed variables follow a file's. Where files are not known, any region may be an object's. */
void heaps_each_variable(Heaps *heaps, WordVisitor visit, void *data)
{
    enum { MOST_ZEROED = 16 << 20 };
    const Region *all = heaps->regions->elements;

    for (size_t i = 0; i < array_size(heaps->regions); i++) {
        Addr size = all[i].end - all[i].start;
        bool follows_file = i && all[i - 1].end == all[i].start && region_has_file(&all[i - 1]);

        if (!region_has_file(&all[i]))
            size = follows_file || heaps->lacks_files ? MIN(size, MOST_ZEROED) : 0;
        if (is_private_data(&all[i]))
            each_unclaimed_word(heaps, all[i].start, all[i].start + size, visit, data);
    }
}
