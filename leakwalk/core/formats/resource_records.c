#include "core/formats/resource_records.h"

/* Of a time or of a count of changes, so that those of all the histories can be summed. */
#define MOST_COUNTED (1ULL << 60)

void finish_sample(Records *records)
{
    History *history = records->history;

    if (!history)
        return;
    Sample *latest = &history->samples[history->count - 1];
    latest->usage = usage_packed(&records->sample, history->count > 1 ? latest[-1].usage : NULL);
    records->history = NULL;
}

/* One of a resource that a later release has added is passed over. */
void take_sample(Records *records, Fields *fields)
{
    const char *name = field_word(fields);
    Sample sample = {.milliseconds = field_number(fields, MOST_COUNTED)};
    Resource resource = 0;

    sample.changes = field_number(fields, MOST_COUNTED);
    if (fields_are_left(fields)) {
        sample.work = field_number(fields, MOST_COUNTED);
        sample.stacks = field_number(fields, UINT32_MAX);
    }
    finish_sample(records);
    while (resource < RESOURCES && strcmp(name, resource_names[resource].name) != 0)
        resource++;
    if (resource == RESOURCES)
        return;
    History *history = &records->profile->histories[resource];
    if (history->count == HISTORY_MOST_SAMPLES) {
        fields_fail(fields, "a resource can have at most 24 samples");
        return;
    }
    history->resource = resource;
    history->samples[history->count++] = sample;
    records->history = history;
    records->sample = usage_packer(true);
}

static ULong changes_until(const History *history, ULong milliseconds)
{
    unsigned count = history->count;

    while (count && history->samples[count - 1].milliseconds > milliseconds)
        count--;
    return count ? history->samples[count - 1].changes : 0;
}

/* Where a file does not give the work, the births and deaths of all the resources stand for it. */
void finish_histories(Profile *profile)
{
    History *const end = profile->histories + RESOURCES;
    ULong work = 0;

    for (History *history = profile->histories; history < end; history++) {
        for (Sample *one = history->samples; one < history->samples + history->count; one++) {
            for (const History *other = profile->histories; !one->stacks && other < end; other++)
                one->work +=
                    other == history ? one->changes : changes_until(other, one->milliseconds);
            work = MAX(work, one->work);
        }
    }
    for (History *history = profile->histories; history < end; history++)
        history->work = work;
}

void take_sample_change(Records *records, Fields *fields)
{
    Share change = {.context = take_context(records, fields)};

    change.bytes = take_amount(records, fields);
    if (fields_are_left(fields))
        change.blocks = take_amount(records, fields);
    if (records->history)
        usage_pack(&records->sample, change);
}

static Moment take_time(Fields *fields)
{
    ULong time = field_number(fields, INT64_MAX);

    return (Moment){time, field_number(fields, MOST_COUNTED)};
}

void take_reading(Records *records, Fields *fields)
{
    Profile *profile = records->profile;
    ProcessReading reading = {.moment = take_time(fields)};

    reading.resident.bytes = take_amount(records, fields);
    reading.resident.of_files = field_number(fields, reading.resident.bytes);
    for (Resource resource = 0; resource < RESOURCES; resource++)
        reading.amounts[resource] = take_amount(records, fields);
    profile->readings = profile->readings ?: NEW_ARRAY(ProcessReading);
    array_add(profile->readings, &reading);
}

void take_mark(Records *records, Fields *fields)
{
    Profile *profile = records->profile;
    MarkNote mark = {.moment = take_time(fields)};

    mark.name = field_text(fields) ?: text_intern("");
    mark.epoch = field_number(fields, UINT32_MAX);
    profile->marks = profile->marks ?: NEW_ARRAY(MarkNote);
    array_add(profile->marks, &mark);
}

void take_holder_note(Records *records, Fields *fields)
{
    Profile *profile = records->profile;
    HolderNote note = {take_context(records, fields), .holders = NEW_ARRAY(const char *)};
    const char *stored_in = field_text(fields);

    note.stored_in = stored_in ? text_escaped(stored_in, "") : NULL;
    do
        array_add(note.holders, &(const char *){text_escaped(field_text(fields) ?: "", "")});
    while (fields_are_left(fields) && !fields->problem);
    profile->holder_notes = profile->holder_notes ?: NEW_ARRAY(HolderNote);
    array_add(profile->holder_notes, &note);
}
