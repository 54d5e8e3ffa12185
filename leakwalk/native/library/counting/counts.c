#include "native/library/counting/counts.h"

#include "native/library/counting/alarms.h"
#include "native/library/counting/sampling.h"
#include "native/library/counting/shared_ledger.h"
#include "native/library/counting/tallies.h"
#include "native/shared/system_calls.h"

/* The clock can cost as much as malloc, so a busy thread looks at it ever less often. */
static inline bool time_has_passed(Thread *thread, size_t size)
{
    enum { LONGEST_STRIDE = 63, TIMED_SIZE = 1 << 16 };

    if (LIKELY(thread->until_clock-- && size < TIMED_SIZE))
        return false;

    unsigned now = coarse_milliseconds();
    bool has_passed = now != thread->milliseconds;

    thread->milliseconds = now;
    thread->until_clock = thread->stride = has_passed ? 0 : MIN(thread->stride + 1, LONGEST_STRIDE);
    return has_passed;
}

static inline void look_for_growth(const Ledger *ledger)
{
    if (UNLIKELY((Long)ledger->live.heap >= alarms.size))
        alarms_raise();
}

static inline size_t extra_of(const Block *block)
{
    return block->padding + settings.heap_admin;
}

static inline __attribute__((always_inline)) void
change_ledger(const Block *dead, bool was_temporary, const Block *born)
{
    Ledger *ledger = shared_ledger();

    if (dead)
        ledger_remove(ledger, site_at(&ledger->sites, dead->owner.site), dead->size, extra_of(dead),
                      was_temporary);
    if (born)
        ledger_add(ledger, born->owner.site, born->size, extra_of(born));
    ledger_commit(ledger, born ? born->size + extra_of(born) : 0,
                  dead ? dead->size + extra_of(dead) : 0);
    look_for_growth(ledger);
}

static __attribute__((noinline)) void tally_weight(Tallies *tallies, const Block *block, int sign)
{
    Weight weight = sampling_weight(block);

    tallies_add(tallies, block->owner.site, sign * weight.bytes, sign * weight.blocks,
                sign * weight.blocks * (Long)extra_of(block), false);
}

static inline __attribute__((always_inline)) void tally(Tallies *tallies, const Block *block,
                                                        int sign, bool was_temporary)
{
    if (UNLIKELY(settings.sample_bytes)) {
        sampling_count(block->start, sign);
        tally_weight(tallies, block, sign);
    } else {
        tallies_add(tallies, block->owner.site, sign * (Long)block->size, sign,
                    sign * (Long)extra_of(block), was_temporary);
    }
}

static __attribute__((noinline)) void fold_tallies(Tallies *tallies)
{
    recorder_lock();
    shared_ledger_tick();
    shared_ledger_fold(tallies);
    look_for_growth(shared_ledger());
    recorder_unlock();
}

static inline __attribute__((always_inline)) void count(Thread *thread, const Block *dead,
                                                        const Block *born)
{
    bool was_temporary = dead && dead->start == thread->latest_block;
    bool is_later = time_has_passed(thread, born ? born->size : dead ? dead->size : 0);

    if (born)
        thread->latest_block = born->start;
    if (thread != __atomic_load_n(&only_thread, __ATOMIC_RELAXED) || settings.sample_bytes) {
        Tallies *tallies = &thread->counts->tallies;

        if (dead)
            tally(tallies, dead, -1, was_temporary);
        if (born)
            tally(tallies, born, 1, false);
        if (UNLIKELY(is_later || tallies_are_due(tallies)))
            fold_tallies(tallies);
        return;
    }
    if (UNLIKELY(is_later))
        shared_ledger_tick();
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

static __attribute__((noinline)) void note_rare_birth(Thread *thread, const Block *given,
                                                      const Block *replaced)
{
    Block born = *given;

    /* The block before was freed in a signal handler, or by a function of the allocator's own. */
    counts_note_free(thread, born.start);
    born.foreign_number =
        settings.sample_bytes ? sampling_draw_stamp() : counters->epoch & CELL_LAST_STAMP;
    if (LIKELY(born.owner.site && born.start % CELL_ALIGNMENT == 0 && cells_add(&born))) {
        count(thread, replaced, &born);
        return;
    }
    session_note_trouble(TROUBLE_NO_MEMORY);
    if (replaced)
        counts_note_death(thread, replaced);
}

void counts_note_birth(Thread *thread, const Block *born, const Block *replaced)
{
    if (UNLIKELY(replaced || settings.sample_bytes || !born->owner.site ||
                 !cells_add_if_ready(born, __atomic_load_n(&counters->epoch, __ATOMIC_RELAXED))))
        note_rare_birth(thread, born, replaced);
    else
        count(thread, NULL, born);
}

static void inherit(const Block *block, void *tallies)
{
    if (!settings.sample_bytes) {
        ledger_add(shared_ledger(), block->owner.site, block->size, extra_of(block));
        return;
    }
    tally_weight(tallies, block, 1);
    if (tallies_are_due(tallies))
        shared_ledger_fold(tallies);
}

bool counts_begin(void)
{
    static Tallies tallies;
    Ledger *ledger = shared_ledger();

    recorder_lock();
    shared_ledger_start();
    cells_publish(&counters->latest_zone);

    bool has_begun = stack_tree_describe_all();

    if (has_begun) {
        ledger->due_time = ~0ULL;
        cells_each(inherit, &tallies);
        shared_ledger_fold(&tallies);
        ledger->due_time = 0;
        ledger_commit(ledger, settings.sample_bytes ? 0 : totals_sum(ledger->live), 0);
    }
    alarms_start();
    recorder_unlock();
    return has_begun;
}
