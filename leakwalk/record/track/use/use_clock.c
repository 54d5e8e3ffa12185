#include "record/track/use/use_clock.h"

#include "core/base/table.h"

enum { TICKS_IN_RUN_SO_FAR = 16 };

typedef struct {
    ULong start;
    Epoch epoch;
} TickRecord;

static const Clock *run_clock;
static Table ticks;
static ULong stop_time = ~0ULL;

static const TickRecord *record_of(Tick tick)
{
    return TABLE_AT(TickRecord, ticks, tick);
}

void use_clock_init(const Clock *clock)
{
    run_clock = clock;
    use_clock_tick(0);
}

ULong use_clock_now(void)
{
    return clock_now(run_clock);
}

bool use_clock_is_due(void)
{
    ULong start = record_of(ticks.count - 1)->start;

    return use_clock_now() >
           start + (use_clock_has_stopped() ? start : start / TICKS_IN_RUN_SO_FAR);
}

Tick use_clock_tick(Epoch epoch)
{
    TABLE_ADD(TickRecord, ticks, ((TickRecord){use_clock_run_length(), epoch}));
    return ticks.count - 1;
}

void use_clock_stop(void)
{
    stop_time = use_clock_run_length();
}

void use_clock_resume(void)
{
    stop_time = ~0ULL;
}

bool use_clock_has_stopped(void)
{
    return stop_time != ~0ULL;
}

ULong use_clock_run_length(void)
{
    return MIN(use_clock_now(), stop_time);
}

ULong use_clock_since(Tick tick)
{
    return tick == ticks.count - 1 ? 0 : use_clock_run_length() - record_of(tick + 1)->start;
}

Epoch use_clock_epoch(Tick tick)
{
    return record_of(tick)->epoch;
}
