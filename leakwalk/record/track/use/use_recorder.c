#include "record/track/use/use_recorder.h"

#include "record/blocks/allocator.h"
#include "record/heap/heap.h"
#include "record/track/use/use_clock.h"
#include "record/track/use/use_tally.h"

/* What earlier sweeps found of a block. It fills one column. */
typedef struct {
    Tick tick;    /* Of the latest access, or of the birth. */
    UseKind kind; /* Never USE_IDLE. */
} Record;

/* A realloc that has begun. */
typedef struct {
    Block old; /* Its start is 0 if there is none. */
    Record record;
    ULong birth;
    Tick tick;
} Resize;

bool use_is_recorded;
Addr use_byte_of_read;

static Tick present_tick;
static Tick first_tick; /* Since the latest sweep. The shadow has it as 1. */
static ColumnId record_column, birth_columns[2];
static UseTally freed;
static Table resizes; /* By thread record. */

static Record stored_record(const Block *block)
{
    uint32_t packed = column_get(record_column, block);

    return (Record){packed / USE_KINDS, packed % USE_KINDS};
}

static void store_record(const Block *block, Record record)
{
    column_set(record_column, block, record.tick * USE_KINDS + record.kind);
}

static ULong birth_of(const Block *block)
{
    return (ULong)column_get(birth_columns[1], block) << 32 | column_get(birth_columns[0], block);
}

/* The program may use the padding too. */
static size_t extent(const Block *block)
{
    return block->size + block->padding;
}

/* A block that was just read is never reported, so this serves for one of which nothing is
 * known. */
static Record just_read(void)
{
    return (Record){present_tick, USE_BUSY};
}

static Record with_accesses(Record record, Addr start, size_t length)
{
    if (UNLIKELY(!use_shadow_reaches(start, length)))
        return just_read();
    UseByte use_byte = use_shadow_combine(start, length, use_byte_of_read);

    if (use_byte && !use_clock_has_stopped())
        record.tick = MAX(record.tick, first_tick + (use_byte & USE_TICK_MASK) - 1);
    if (use_byte)
        record.kind = MAX(record.kind, use_byte & USE_READ_BIT ? USE_BUSY : USE_NEVER_READ);
    return record;
}

static Record record_of(const Block *block)
{
    return with_accesses(stored_record(block), block->start, extent(block));
}

static void each_block(BlockVisitor visit, void *data)
{
    allocator_each_block(visit, data);
    for (const ForeignHeap *heap = foreign_heaps; heap; heap = heap->next)
        block_index_each(heap->blocks, visit, data);
}

static void sweep_block(const Block *block, void *data)
{
    (void)data;
    if (!site_is_of_chunks(block->owner.site))
        store_record(block, record_of(block));
}

static void sweep(void)
{
    each_block(sweep_block, NULL);
    use_shadow_clear_all();
    first_tick = present_tick + 1;
}

static void begin_tick(Epoch epoch)
{
    use_clock_resume();
    if ((use_byte_of_read & USE_TICK_MASK) == USE_TICK_MASK)
        sweep();
    present_tick = use_clock_tick(epoch);
    CHECK(present_tick - first_tick < USE_TICK_MASK);
    use_byte_of_read = USE_READ_BIT | (present_tick - first_tick + 1);
}

void use_recorder_tick(void)
{
    if (use_clock_is_due())
        begin_tick(use_clock_epoch(present_tick));
}

void use_recorder_stop_clock(void)
{
    sweep();
    begin_tick(use_clock_epoch(present_tick));
    use_clock_stop();
}

void use_recorder_note(Addr start, size_t length, bool writes)
{
    use_shadow_note(start, length, writes ? use_byte_of_read & USE_TICK_MASK : use_byte_of_read);
}

static bool other_block_starts_in(Addr start, Addr end)
{
    for (ForeignHeap *heap = foreign_heaps; heap; heap = heap->next) {
        const Block *block = foreign_at_or_below(heap, end - 1);

        if (block && block->start >= start)
            return true;
    }
    return false;
}

/* Blocks of a foreign heap can share a granule, and then each has the other's accesses. */
static void clear_shadow(Addr start, Addr end)
{
    Addr first = ROUND_UP(start, GRANULE_BYTES);
    Addr granule_end = ROUND_UP(end, GRANULE_BYTES);

    if (UNLIKELY(end != granule_end) && other_block_starts_in(end, granule_end))
        end = ROUND_DOWN(end, GRANULE_BYTES);
    if (first < end)
        use_shadow_clear(first, end - first);
}

static Resize *own_resize(void)
{
    return TABLE_REACH(Resize, resizes, running_thread_record);
}

/* Collects the accesses to the bytes that a realloc gives up, and returns how many stay in place. A
 * block that grows in many small steps must not cost its whole size at each. */
static size_t collect_vacated(Resize *resize, const Block *block)
{
    Block old = resize->old;
    size_t kept = block->start == old.start ? MIN(extent(&old), extent(block)) : 0;

    resize->record = with_accesses(resize->record, old.start + kept, extent(&old) - kept);
    resize->old.start = 0;
    return kept;
}

static void on_birth(const Block *block)
{
    Resize *resize = own_resize();
    size_t kept = UNLIKELY(resize->old.start) ? collect_vacated(resize, block) : 0;
    ULong now = use_clock_now();

    if (LIKELY(use_shadow_reaches(block->start, extent(block)))) {
        use_shadow_provide(block->start, extent(block));
        clear_shadow(block->start + kept, block->start + extent(block));
    }
    store_record(block, (Record){present_tick, USE_NEVER_TOUCHED});
    column_set(birth_columns[0], block, (uint32_t)now);
    if (now >> 32)
        column_set(birth_columns[1], block, now >> 32);
}

static void tally_block(UseTally *tally, const Block *block, Record record, ULong birth)
{
    const Site *site = site_by_id(block->owner.site);
    ULong run_length = use_clock_run_length();

    if (site->ignored)
        return;
    use_tally_add(tally,
                  &(TalliedBlock){site->context, block->size, use_clock_now() - birth,
                                  .is_live = tally != &freed, record.kind,
                                  record.kind == USE_BUSY ? use_clock_since(record.tick)
                                                          : run_length - MIN(birth, run_length)},
                  run_length);
}

static void on_death(const Block *block)
{
    if (UNLIKELY(own_resize()->old.start == block->start)) /* That realloc has failed. */
        own_resize()->old.start = 0;
    tally_block(&freed, block, record_of(block), birth_of(block));
}

static void on_resizing(const Block *old, size_t size)
{
    (void)size;
    *own_resize() = (Resize){*old, stored_record(old), birth_of(old), present_tick};
}

/* The new block inherits whether the old one was read, so the old one is not reported. */
static void on_resized(const Block *old, const Block *block)
{
    const Resize *resize = own_resize();
    bool was_swept = resize->tick < first_tick;

    store_record(block, was_swept ? just_read() : (Record){present_tick, resize->record.kind});
    tally_block(&freed, old, just_read(), resize->birth);
}

static void on_moved(const Block *block)
{
    if (use_shadow_reaches(block->start, extent(block)))
        use_shadow_provide(block->start, extent(block));
    store_record(block, just_read());
}

static void on_scanned(const Block *block, GraphSink *sink)
{
    Record record = record_of(block);
    bool is_idle = record.kind == USE_BUSY &&
                   is_most_of_run(use_clock_since(record.tick), use_clock_run_length());
    BlockUse use = {is_idle ? USE_IDLE : record.kind, use_clock_epoch(record.tick)};

    sink->note(sink, &(Note){NOTE_USE, .amount = block_use_pack(use)});
}

void use_recorder_start(const Clock *clock)
{
    static Observer observer = {.born = on_birth,
                                .dying = on_death,
                                .resizing = on_resizing,
                                .resized = on_resized,
                                .moved = on_moved,
                                .epoch_begun = begin_tick,
                                .scanned = on_scanned};

    use_shadow_init();
    use_clock_init(clock);
    record_column = column_create();
    birth_columns[0] = column_create();
    birth_columns[1] = column_create();
    observers_add(&observer);
    use_byte_of_read = USE_READ_BIT | 1;
    use_is_recorded = true;
}

static void count_live(const Block *block, void *tally)
{
    if (!site_is_of_chunks(block->owner.site))
        tally_block(tally, block, record_of(block), birth_of(block));
}

UseProfile use_recorder_profile(void)
{
    if (!use_is_recorded)
        return (UseProfile){0};
    UseProfile use = {NEW_ARRAY(UseGroup), use_clock_run_length()};
    UseTally live = {0};

    each_block(count_live, &live);
    use_tally_give(&live, use.time, use.groups);
    use_tally_give(&freed, use.time, use.groups);
    hash_destroy(&live);
    return use;
}
