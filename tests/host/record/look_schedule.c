#include "record/ledger/look_schedule.h"
#include "support/heap.h"

enum { STEP = 500, STEPS = 40000 };

TEST(a_fall_is_met_before_a_tenth_of_the_heap_has_gone)
{
    LookSchedule schedule = look_schedule_start(0, 0);
    ULong top = (ULong)(STEPS / 10 + random_below(STEPS)) * STEP;
    ULong size = 0;
    ULong work = 0;

    while (size < top)
        EXPECT(look_schedule_turn(&schedule, size += STEP, ++work, false) != LOOK_AT_FALL);
    while (size && look_schedule_turn(&schedule, size, work, false) != LOOK_AT_FALL)
        size -= STEP;
    EXPECT(size >= top - top / 10);
}

static unsigned looks_in_growth(bool is_service)
{
    LookSchedule schedule = look_schedule_start(0, 0);
    ULong looked_at = FIRST_LOOK_WORK;
    unsigned looks = 0;

    for (ULong work = 1; work <= STEPS; work++) {
        EXPECT(work <= 2 * looked_at);
        if (look_schedule_turn(&schedule, work * STEP, work, is_service)) {
            looked_at = work;
            looks++;
        }
    }
    return looks;
}

TEST(a_job_is_looked_at_before_it_doubles_but_less_often_than_a_service)
{
    EXPECT(2 * looks_in_growth(false) < looks_in_growth(true));
}
