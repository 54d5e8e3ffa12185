#include "native/library/counting/shared_ledger.h"

#include "core/model/history.h"
#include "native/library/base/lock.h"
#include "native/library/base/own_memory.h"
#include "native/library/counting/alarms.h"
#include "native/library/sharing/journal.h"
#include "native/shared/cell_layout.h"
#include "native/shared/system_calls.h"

enum { MOST_SITES = 1 << CELL_SITE_BITS, MOST_CHUNKS = MOST_SITES / TABLE_CHUNK_RECORDS };

typedef struct {
    ULong bytes, blocks;
} Sampled;

static char *site_chunks[MOST_CHUNKS];
static char *sampled_chunks[MOST_CHUNKS];
static const Table all_sampled = {.chunks = sampled_chunks}; /* Of Sampled, by site. */

static struct {
    uint32_t pulse;
    ULong pulse_seen_at;
    unsigned silent_ticks;
    unsigned last_tick;
    ULong due_milliseconds, changes_sampled;
} state;

/* Whether any of them holds bytes. */
static bool sample_group(SiteId first)
{
    const Sites *sites = &shared_ledger()->sites;
    bool is_live = false;

    for (SiteId id = first; id < MIN(first + SITES_IN_GROUP, sites->records.count); id++) {
        Sampled now = {site_at(sites, id)->live_bytes, site_at(sites, id)->live_blocks};
        Sampled *sampled = TABLE_AT(Sampled, all_sampled, id);

        if (now.bytes != sampled->bytes || now.blocks != sampled->blocks) {
            *sampled = now;
            JOURNAL(JOURNAL_LIVE, id, now.bytes, now.blocks);
        }
        is_live |= now.bytes != 0;
    }
    return is_live;
}

/* The samples thin out as the run goes on, but stay as close as the timeline's snapshots. */
static ULong next_after(ULong time)
{
    enum { LEAST_A_RUN = 64 }; /* What the verdict needs. */

    return time + time / MAX(settings.most_snapshots, LEAST_A_RUN) + 1;
}

static void take_sample(void)
{
    Ledger *ledger = shared_ledger();

    for (SiteId first = 0; first < ledger->sites.records.count; first += SITES_IN_GROUP) {
        bool *may_be_live = &ledger->sites.group_may_be_live[first / SITES_IN_GROUP];

        *may_be_live = *may_be_live && sample_group(first);
    }
    JOURNAL(JOURNAL_SAMPLE, counters->clock.milliseconds, counters->clock.base, ledger->live.extra,
            ledger->changes, ledger->births);
    state.changes_sampled = ledger->changes;
    state.due_milliseconds = next_after(counters->clock.milliseconds);
    ledger->due_time = next_after(counters->clock.base);
}

static void on_due(void *unused)
{
    bool has_lock = recorder_lock_is_ours();

    (void)unused;
    if (!has_lock)
        recorder_lock();
    take_sample();
    if (!has_lock)
        recorder_unlock();
}

/* For the verdict, whose samples go by work. */
static void on_births(void)
{
    Ledger *ledger = shared_ledger();

    ledger->due_births = history_next_due(ledger->due_births, ledger->births);
    on_due(NULL);
    if (ledger->births >= alarms.births)
        alarms_raise();
}

void shared_ledger_start(void)
{
    static bool *group_flags;
    Ledger *ledger = shared_ledger();

    group_flags = group_flags ?: own_map(MOST_SITES / SITES_IN_GROUP);
    memset(&state, 0, sizeof state);
    counters->clock.unit = settings.time_unit;
    state.last_tick = coarse_milliseconds();
    *ledger = (Ledger){.clock = &counters->clock, .on_due = on_due, .on_births = on_births};
    ledger->sites = (Sites){.records.chunks = site_chunks, .group_may_be_live = group_flags};
}

static bool add_chunk(unsigned number)
{
    const size_t chunk_bytes = TABLE_CHUNK_RECORDS * sizeof(Sampled);
    ULong offset;

    if (sampled_chunks[number])
        own_discard(sampled_chunks[number], chunk_bytes);
    else if (!(sampled_chunks[number] = own_map(chunk_bytes)))
        return false;
    if (!(site_chunks[number] = session_take(TABLE_CHUNK_RECORDS * sizeof(Site), &offset)))
        return false;
    JOURNAL(JOURNAL_SITE_CHUNK, offset);
    return true;
}

bool shared_ledger_reach(SiteId site)
{
    Sites *sites = &shared_ledger()->sites;
    unsigned *count = &sites->records.count;

    if (site >= MOST_SITES || !sites->group_may_be_live)
        return false;
    while (*count <= site) {
        if (*count % TABLE_CHUNK_RECORDS == 0 && !add_chunk(*count / TABLE_CHUNK_RECORDS))
            return false;
        ++*count;
    }
    return true;
}

ULong shared_ledger_milliseconds(void)
{
    return counters->clock.milliseconds + (coarse_milliseconds() - state.last_tick);
}

/* A process must not go on paying for an observer that has been killed. Ticks are counted too,
 * since the two may have been frozen together. */
static void look_for_observer(ULong present)
{
    enum { PATIENCE_MS = 60000, PATIENCE_TICKS = 100 };
    uint32_t pulse = __atomic_load_n(&counters->pulse, __ATOMIC_RELAXED);

    if (pulse != state.pulse) {
        state.pulse = pulse;
        state.pulse_seen_at = present;
        state.silent_ticks = 0;
    } else if (present - state.pulse_seen_at > PATIENCE_MS &&
               ++state.silent_ticks > PATIENCE_TICKS) {
        __atomic_fetch_or(&counters->wants, WANTS_STOP, __ATOMIC_RELAXED);
    }
}

/* A sample that is due shows the heap as it has been since the tick before. */
void shared_ledger_tick(void)
{
    unsigned now = coarse_milliseconds();

    if (now == state.last_tick)
        return;

    ULong present = counters->clock.milliseconds + (now - state.last_tick);

    if (present >= state.due_milliseconds && shared_ledger()->changes != state.changes_sampled)
        on_due(NULL);
    look_for_observer(present);
    state.last_tick = now;
    counters->clock.milliseconds = present;
    if (counters->clock.unit == TIME_MILLISECONDS)
        counters->clock.base = present;
}

static void fold_one(Ledger *ledger, const Tally *tally)
{
    SiteId id = tally->site;
    Site *site = site_at(&ledger->sites, id);

    ledger_keep_peak(ledger, site);
    site->live_bytes += tally->bytes;
    site->live_blocks += tally->blocks;
    ledger->live.heap += tally->bytes;
    ledger->births -= site->total_blocks;
    tally_add_totals(tally, site);
    ledger->births += site->total_blocks;
    ledger->sites.group_may_be_live[id / SITES_IN_GROUP] = true;
}

/* One at a time, so that a process that is killed here has at most one counted twice. */
void shared_ledger_fold(Tallies *tallies)
{
    Ledger *ledger = shared_ledger();
    size_t moved = MAX(tallies->moved, 1);

    if (!tallies->count)
        return;
    __atomic_fetch_or(&counters->folds, 1, __ATOMIC_ACQ_REL);
    for (; tallies->count > 0; tallies->count--) {
        fold_one(ledger, &tallies->all[tallies->count - 1]);
        __atomic_signal_fence(__ATOMIC_SEQ_CST);
    }
    ledger->live.extra += tallies->extra;
    memset(tallies, 0, offsetof(Tallies, all));

    /* As a rise, whichever it was: that moves a clock of bytes, and looks for a new peak. */
    if ((Long)totals_sum(ledger->live) >= 0)
        ledger_commit(ledger, moved, 0);
    __atomic_fetch_add(&counters->folds, 1, __ATOMIC_RELEASE);
}
