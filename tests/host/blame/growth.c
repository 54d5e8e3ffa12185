#include "support/host.h"

#include "core/blame/growth.h"

enum { SAMPLE_BYTES = 512 << 10, STEPS = 100 };

static History history_of_a_run(ULong steps)
{
    History history = {.count = HISTORY_MOST_SAMPLES, .work = steps};
    double work = (double)steps;

    for (unsigned i = history.count; i-- > 0;) {
        history.samples[i] = (Sample){.work = (ULong)work, .stacks = 1};
        work /= 1 + 1.0 / 16;
    }
    return history;
}

/* A cache with so many sampled blocks on average, each of which lives for so many steps. */
static Series sampled_cache(const History *history, unsigned mean, unsigned lifetime)
{
    enum { CHANCES = 8 };
    Series series = {0};
    unsigned live = mean;

    for (unsigned step = 0, next = 0; next < history->count; step++) {
        for (unsigned left = live; left > 0; left--)
            live -= one_in(lifetime);
        for (unsigned i = 0; i < CHANCES; i++)
            live += random_below(CHANCES * lifetime) < mean;
        if (step == history->samples[next].work)
            series.at[next++] = (Long)live * SAMPLE_BYTES;
    }
    return series;
}

TEST(the_estimate_of_a_cache_that_churns_is_hardly_ever_said_to_grow)
{
    enum { RUNS = 10000 };
    History history = history_of_a_run(STEPS);
    unsigned alarms = 0;

    for (unsigned run = 0; run < RUNS; run++) {
        Series series = sampled_cache(&history, 4 << run % 3, 10 << run / 3 % 3);

        alarms += growth_of(&series, &history, SAMPLE_BYTES).steady_gain >= 4 * SAMPLE_BYTES;
    }
    g_assert_cmpuint(alarms, <=, RUNS / 2000);
}

/* How many of the runs show steady growth. In each, a queue fills and is emptied again and again,
 * and ends full. Beside it, a leak reaches so many times the queue's size. */
static unsigned count_growing_queues(unsigned runs, unsigned leak_times)
{
    unsigned count = 0;

    for (unsigned run = 0; run < runs; run++) {
        ULong period = 20 + random_below(200);
        History history = history_of_a_run(period * (10 + random_below(90)));
        Series series = {0};

        for (unsigned i = 0; i < history.count; i++) {
            ULong done = history.samples[i].work;

            series.at[i] =
                (Long)((done - 1) % period + 1 + leak_times * period * done / history.work);
        }
        count += growth_of(&series, &history, 0).steady_gain > 0;
    }
    return count;
}

TEST(a_queue_that_samples_meet_at_ever_higher_points_is_seldom_said_to_grow)
{
    enum { RUNS = 10000 };

    g_assert_cmpuint(count_growing_queues(RUNS, 0), <=, RUNS / 75);
    g_assert_cmpuint(count_growing_queues(RUNS, 10), >=, RUNS - RUNS / 20);
}
