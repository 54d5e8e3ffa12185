#include "native/counting/counts.h"

#include "core/blame/rules.h"
#include "native/counting/cells.h"
#include "native/counting/sampling.h"
#include "native/host/host.h"
#include "native/options/options.h"
#include "record/heap/epochs.h"
#include "record/heap/heap.h"
#include "record/heap/recording.h"
#include "record/stacks/context_tree.h"

bool counts_have_grown;

static Epoch epoch;
static ULong next_size;
static unsigned last_tick;

/* Rules need names, so they are applied as the files are written. */
static SiteVerdict judge_site(ContextId context, Addr *allocator)
{
    (void)context, (void)allocator;
    return SITE_IS_COUNTED;
}

void counts_start(size_t header_bytes)
{
    cells_clear();
    cells_init(header_bytes, options.sample_bytes);
    threads_forget_stacks();
    if ((sampling_bytes = options.sample_bytes))
        memset(sampling_filter, 0, sizeof sampling_filter);
    if (!all_contexts.count)
        contexts_init(options.most_contexts);
    recording_forget();
    recording = (Recording){.clock.unit = options.time_unit};
    last_tick = platform_milliseconds();
    next_size = options.write_at_bytes ?: ~0ULL;
    heap_init(&recording.clock, options.heap_admin, judge_site);
    timeline_start(&recording.timeline, &heap_ledger,
                   (TimelineOptions){options.most_snapshots, options.detailed_frequency,
                                     .keeps_every_usage =
                                         options.profile_file || rules_exist(RULE_IGNORE_FN)});
}

/* A cell has room for only so many. 0 says that blocks can no longer be told apart. */
Epoch epoch_begin(void)
{
    return epoch < CELL_LAST_STAMP ? ++epoch : 0;
}

Epoch epoch_of(const Block *block)
{
    return block->foreign_number;
}

void counts_tick(void)
{
    Clock *clock = &recording.clock;
    unsigned now = platform_milliseconds();

    clock->milliseconds += now - last_tick;
    last_tick = now;
    if (clock->unit == TIME_MILLISECONDS)
        clock->base = clock->milliseconds;
    recording_tick();
}

/* The clock can cost as much as malloc, so a busy thread looks at it ever less often. */
static inline bool time_has_passed(Thread *thread, size_t size)
{
    enum { LONGEST_STRIDE = 63, TIMED_SIZE = 1 << 16 };

    if (LIKELY(thread->until_clock-- && size < TIMED_SIZE))
        return false;
    unsigned now = platform_milliseconds();
    bool has_passed = now != thread->milliseconds;
    thread->milliseconds = now;
    thread->until_clock = thread->stride = has_passed ? 0 : MIN(thread->stride + 1, LONGEST_STRIDE);
    return has_passed;
}

static inline void look_for_growth(void)
{
    if (UNLIKELY(heap_ledger.live.heap >= next_size)) {
        next_size = heap_ledger.live.heap + options.write_at_bytes;
        __atomic_store_n(&counts_have_grown, true, __ATOMIC_RELAXED);
    }
}

static inline size_t extra_of(const Block *block)
{
    return block->padding + heap_state.admin_bytes;
}

static inline __attribute__((always_inline)) void
change_ledger(const Block *dead, bool was_temporary, const Block *born)
{
    if (dead)
        ledger_remove(&heap_ledger, site_by_id(dead->owner.site), dead->size, extra_of(dead),
                      was_temporary);
    if (born)
        ledger_add(&heap_ledger, born->owner.site, born->size, extra_of(born));
    heap_commit(born ? born->size + extra_of(born) : 0, dead ? dead->size + extra_of(dead) : 0);
    look_for_growth();
}

static __attribute__((noinline)) void tally_sample(Thread *thread, const Block *block, int sign)
{
    Weight weight = sampling_weight(block);

    sampling_count(block->start, sign);
    tallies_add(&thread->tallies, block->owner.site, sign * weight.bytes, sign * weight.blocks,
                sign * weight.blocks * (Long)extra_of(block), false);
}

static inline __attribute__((always_inline)) void tally(Thread *thread, const Block *block,
                                                        int sign, bool was_temporary)
{
    if (UNLIKELY(sampling_bytes))
        tally_sample(thread, block, sign);
    else
        tallies_add(&thread->tallies, block->owner.site, sign * (Long)block->size, sign,
                    sign * (Long)extra_of(block), was_temporary);
}

static __attribute__((noinline)) void fold_tallies(Thread *thread)
{
    pthread_mutex_lock(&recorder_lock);
    counts_tick();
    tallies_fold(&thread->tallies);
    look_for_growth();
    pthread_mutex_unlock(&recorder_lock);
}

static inline __attribute__((always_inline)) void count(Thread *thread, const Block *dead,
                                                        const Block *born)
{
    bool was_temporary = dead && dead->start == thread->latest_block;
    bool is_later = time_has_passed(thread, born ? born->size : dead ? dead->size : 0);

    if (born)
        thread->latest_block = born->start;
    if (!thread->is_alone || sampling_bytes) {
        if (dead)
            tally(thread, dead, -1, was_temporary);
        if (born)
            tally(thread, born, 1, false);
        if (UNLIKELY(is_later || tallies_are_due(&thread->tallies)))
            fold_tallies(thread);
        return;
    }
    if (UNLIKELY(is_later))
        counts_tick();
    change_ledger(dead, was_temporary, born);
}

void counts_note_death(Thread *thread, const Block *dead)
{
    count(thread, dead, NULL);
}

void counts_note_free(Thread *thread, Addr start)
{
    Block dead;

    if (LIKELY(cells_take(start, &dead)))
        count(thread, &dead, NULL);
}

SiteId counts_find_new_site(Thread *thread, const char *allocator, Addr caller)
{
    thread_unlock(thread); /* The unwinder may have to ask the loader. */
    unwind_callers(&thread->stack.unwinder);
    thread_lock(thread);
    return stack_site(&thread->stack, allocator, caller);
}

static __attribute__((noinline)) void note_rare_birth(Thread *thread, const Block *given,
                                                      const Block *replaced)
{
    Block born = *given;

    /* The block before was freed in a signal handler, or by a function of the allocator's own. */
    counts_note_free(thread, born.start);
    born.foreign_number = sampling_bytes ? sampling_draw_stamp() : epoch;
    if (LIKELY(born.start % sizeof(ULong) == 0 && cells_add(&born))) {
        count(thread, replaced, &born);
        return;
    }
    host_note_shortage();
    if (replaced)
        counts_note_death(thread, replaced);
}

void counts_note_birth(Thread *thread, const Block *born, const Block *replaced)
{
    if (UNLIKELY(replaced || sampling_bytes || !cells_add_if_ready(born, epoch)))
        note_rare_birth(thread, born, replaced);
    else
        count(thread, NULL, born);
}
