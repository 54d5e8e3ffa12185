#include "record/heap/recording.h"

#include "core/blame/thresholds.h"
#include "core/blame/view.h"
#include "core/blame/wrapper_sizes.h"
#include "core/formats/ignoring.h"
#include "record/heap/all_ledgers.h"
#include "record/heap/marks.h"
#include "record/heap/teardown_work.h"
#include "record/ledger/usage.h"

enum { MOST_READINGS = 200, LEAST_READING_INTERVAL = 20 };

/* An observer learns of the peak only some time after it. */
static OtherTotals read_others(bool at_peak)
{
    return at_peak && recording.run.is_native ? (OtherTotals){0} : resource_totals(at_peak);
}

Recording recording = {.timeline.read_others = read_others, .alarm_work = ~0ULL};

static HistoryKeeper keepers[RESOURCES];
static ULong due_work = 1;
static bool is_stopped;

static struct {
    ProcessReading stored[MOST_READINGS];
    unsigned count;
    ULong interval, due;
} readings = {.interval = LEAST_READING_INTERVAL};

static ProcessReading reading_now(ULong *rest)
{
    ProcessReading reading = {.moment = clock_moment(&recording.clock)};

    if (recording.probes.read_resident)
        reading.resident = recording.probes.read_resident(rest);
    for (Resource resource = 0; resource < RESOURCES; resource++)
        reading.amounts[resource] = ledger_of(resource)->live.heap;
    return reading;
}

/* Those that are close to the one before go, so that any length of run is covered evenly. */
static void thin_readings(void)
{
    unsigned kept = 1;

    readings.interval = recording.clock.milliseconds / (MOST_READINGS / 2) + 1;
    for (unsigned i = 1; i < readings.count; i++) {
        if (readings.stored[i].moment.milliseconds >=
            readings.stored[kept - 1].moment.milliseconds + readings.interval)
            readings.stored[kept++] = readings.stored[i];
    }
    readings.count = kept;
}

static void take_reading(void)
{
    ULong rest = 0;

    if (readings.count == MOST_READINGS)
        thin_readings();
    readings.stored[readings.count++] = reading_now(&rest);
    readings.due = recording.clock.milliseconds + MAX(readings.interval, rest);
}

/* With its clock set. */
static Ledger *ledger_now(Resource resource)
{
    Ledger *ledger = ledger_of(resource);

    ledger->clock->milliseconds = recording.clock.milliseconds;
    return ledger;
}

ULong recording_work(void)
{
    ULong work = 0;

    for (Resource resource = 0; resource < RESOURCES; resource++)
        work += ledger_of(resource)->births;
    return work;
}

bool recording_is_of_service(void)
{
    return recording.waits.count >= MANY_ITEMS &&
           recording.waits.births_at_latest >= heap_ledger.births / 2;
}

/* Each ledger calls back after its part of the work that is left, so no sample is late. */
static void sample_when_due(void)
{
    ULong work = recording_work();

    if (work >= due_work && !is_stopped) {
        teardown_work_look_for_cancelling(&keepers[RESOURCE_HEAP].history);
        for (Resource resource = 0; resource < RESOURCES; resource++)
            history_add(&keepers[resource], ledger_now(resource), work,
                        heap_ledger.sites.records.count);
        due_work = history_next_due(due_work, work);
        if (work >= recording.alarm_work)
            heap_state.alarm_bytes = 0;
    }
    for (Resource resource = 0; resource < RESOURCES; resource++) {
        Ledger *ledger = ledger_of(resource);

        ledger->on_births = sample_when_due;
        ledger->due_births =
            is_stopped ? ~0ULL : ledger->births + (due_work - work - 1) / RESOURCES + 1;
    }
}

void recording_tick(void)
{
    static ULong ticked_at;

    if (is_stopped)
        return;
    history_tick(&keepers[RESOURCE_HEAP], &heap_ledger);
    /* The first tick starts the sampling, and the native observer commits no change of the heap. */
    if (!heap_ledger.on_births || heap_ledger.births >= heap_ledger.due_births)
        sample_when_due();
    if (ticked_at == recording.clock.milliseconds)
        return;
    ticked_at = recording.clock.milliseconds;
    for (Resource resource = RESOURCE_FIRST_OTHER; resource < RESOURCES; resource++)
        history_tick(&keepers[resource], ledger_now(resource));
    if (ticked_at >= readings.due)
        take_reading();
}

History recording_history(Resource resource)
{
    History history = is_stopped
                          ? keepers[resource].history
                          : history_to_now(&keepers[resource], ledger_now(resource),
                                           recording_work(), heap_ledger.sites.records.count);

    history.resource = resource;
    return is_stopped ? history : teardown_work_leave_out(history, ledger_of(resource));
}

void recording_note_shutdown(void)
{
    for (Resource resource = 0; resource < RESOURCES && !is_stopped; resource++) {
        History history = recording_history(resource);

        teardown_work_note_shutdown(&history);
    }
}

void recording_stop(void)
{
    timeline_stop(&recording.timeline);
    for (Resource resource = 0; resource < RESOURCES; resource++)
        keepers[resource].history = recording_history(resource);
    is_stopped = true;
}

void recording_update_rows(Profile *profile)
{
    profile->objects = (Rows){0, all_objects.count};
    profile->calls = (Rows){0, all_calls.count};
    profile->contexts = (Rows){CONTEXT_FIRST_CALL, contexts_end()};
}

static void add_process(Profile *profile)
{
    ProcessReading present = reading_now(&(ULong){0});

    for (Resource resource = 0; resource < RESOURCES; resource++) {
        profile->histories[resource] = recording_history(resource);
        if (recording.probes.resources >> resource & 1)
            profile->measures[measure_of(resource)] =
                usage_measure(ledger_of(resource), MEASURE_LIVE);
    }
    profile->readings = NEW_ARRAY(ProcessReading);
    array_add_many(profile->readings, readings.stored, readings.count);
    array_add(profile->readings, &present);
    profile->marks = marks_as_notes();
    profile->is_finished_job = recording.has_exited && !recording_is_of_service();
    profile->holder_notes = recording.holder_notes;
}

/* A recorder that probes its sites has better evidence than sizes. A look for piles can do with
 * what was found when the run was half as old. */
static void look_for_wrappers(bool must_be_current)
{
    static ULong births_then;

    if (heap_state.on_probe || !view_options.skips_wrappers || recording.run.counts_pages ||
        heap_ledger.births <= (must_be_current ? births_then : 2 * births_then))
        return;
    births_then = heap_ledger.births;

    Array *total = usage_measure(&heap_ledger, MEASURE_TOTAL);

    if (recording.constants_of)
        wrappers_find_by_constants(total, recording.constants_of);
    wrappers_find_by_size(total, recording.symbol_of);
    array_delete(total);
}

Profile recording_profile(unsigned parts)
{
    Profile profile = {.run = recording.run};

    /* It comes before anything is lent, since an observer catches up with its process for it. */
    if ((parts & PART_SUMMARY) && recording.probes.find_pinned)
        profile.measures[MEASURE_PINNED] = recording.probes.find_pinned();
    if (parts & (PART_MEASURES | PART_SUMMARY | PART_GROWTH))
        look_for_wrappers(parts != PART_GROWTH);
    recording_update_rows(&profile);
    for (Measure measure = 0; measure < MEASURE_FIRST_KIND; measure++) {
        unsigned in_parts = PART_MEASURES | (measure <= MEASURE_TOTAL ? PART_SUMMARY : 0) |
                            (measure <= MEASURE_PEAK ? PART_GROWTH : 0);

        if ((parts & in_parts) && (measure != MEASURE_FREED || heap_ledger.counts_frees))
            profile.measures[measure] = usage_measure(&heap_ledger, measure);
    }
    if (parts & PART_SNAPSHOTS) {
        profile.snapshots = timeline_snapshots(&recording.timeline);
        marks_complete_snapshots(&profile);
    }
    if (parts & PART_GROWTH)
        profile.histories[RESOURCE_HEAP] = recording_history(RESOURCE_HEAP);
    if (parts & PART_SUMMARY)
        add_process(&profile);
    return profile;
}

void recording_apply_ignoring(Profile *profile)
{
    if (recording.run.is_native)
        ignore_in_profile(profile);
}

Profile recording_shown_profile(unsigned parts)
{
    Profile profile = recording_profile(parts);

    recording_apply_ignoring(&profile);
    return profile;
}
