#include "native/library/counting/alarms.h"

#include "native/library/sharing/session.h"

struct Alarms alarms = {INT64_MAX, INT64_MIN, UINT64_MAX, false};

static LookSchedule schedule;

/* A death can be counted before its birth. */
static ULong heap_size(void)
{
    return MAX((Long)counters->ledger.live.heap, 0);
}

static void clear(void)
{
    alarms.size = INT64_MAX;
    alarms.fall_size = INT64_MIN;
    alarms.births = UINT64_MAX;
}

void alarms_start(void)
{
    counters->alarm_bytes =
        settings.first_alarm_bytes ? (Long)(heap_size() + settings.first_alarm_bytes) : INT64_MAX;
    schedule = look_schedule_start(heap_size(), counters->ledger.births);
    clear();
    alarms.is_raised = false;
    alarms_set();
}

void alarms_raise(void)
{
    clear();
    __atomic_store_n(&alarms.is_raised, true, __ATOMIC_RELAXED);
}

Look alarms_take_turn(void)
{
    return settings.looks_for_piles
               ? look_schedule_turn(&schedule, heap_size(), counters->ledger.births,
                                    counters->waits.count >= MANY_ITEMS)
               : LOOK_NONE;
}

void alarms_set(void)
{
    if (!settings.looks_for_piles) {
        alarms.size = counters->alarm_bytes;
        return;
    }
    alarms.size = MIN(counters->alarm_bytes, (Long)schedule.next_size);
    alarms.fall_size = schedule.fall_size ? (Long)schedule.fall_size : INT64_MIN;
    alarms.births = schedule.next_work;
}
