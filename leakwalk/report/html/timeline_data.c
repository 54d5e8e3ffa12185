#include "report/html/timeline_data.h"

typedef struct {
    Long before, now;
} Level;

/* `levels` is by stack. */
static void add_changes(json_object *moment, StackTable *stacks, GArray *levels, const Array *usage)
{
    Column *changed = column_in(moment, "stacks");
    Column *bytes = column_in(moment, "bytes");

    for (size_t i = 0; i < array_size(usage); i++) {
        const Share *share = ARRAY_AT(Share, usage, i);
        unsigned stack = stack_number(stacks, share->context);

        if (stack >= levels->len)
            g_array_set_size(levels, stacks->stacks.count);
        g_array_index(levels, Level, stack).now += share->bytes;
    }
    for (guint stack = 0; stack < levels->len; stack++) {
        Level *level = &g_array_index(levels, Level, stack);

        if (level->now != level->before) {
            column_add(changed, stack);
            column_add(bytes, level->now - level->before);
        }
        *level = (Level){.before = level->now};
    }
}

static json_object *add_reading(json_object *rows, ULong time, const ULong *amounts)
{
    json_object *row = json_append_object(rows);

    json_set_number(row, "time", (Long)time);
    for (Resource resource = RESOURCE_FIRST_OTHER; resource < RESOURCES; resource++)
        json_set_number(row, resource_names[resource].name, (Long)amounts[resource]);
    return row;
}

static void add_readings(json_object *rows, const Profile *profile)
{
    for (size_t i = 0; i < array_size(profile->snapshots); i++) {
        const Snapshot *snapshot = ARRAY_AT(Snapshot, profile->snapshots, i);

        if (snapshot->others.are_known)
            json_set_number(add_reading(rows, snapshot->time, snapshot->others.amounts), "snapshot",
                            (Long)i);
    }
    for (size_t i = 0; i < array_size(profile->readings); i++) {
        const ProcessReading *reading = ARRAY_AT(ProcessReading, profile->readings, i);

        json_set_number(add_reading(rows, reading->moment.time, reading->amounts), "resident",
                        (Long)reading->resident.bytes);
    }
}

static void add_marks(json_object *rows, const Profile *profile)
{
    for (size_t i = 0; i < array_size(profile->marks); i++) {
        const MarkNote *mark = ARRAY_AT(MarkNote, profile->marks, i);
        json_object *row = json_append_object(rows);

        json_set_text(row, "name", mark->name);
        json_set_number(row, "time", (Long)mark->moment.time);
        for (size_t at = 0; mark->epoch && at < array_size(profile->snapshots); at++) {
            if (ARRAY_AT(Snapshot, profile->snapshots, at)->mark == mark->epoch)
                json_set_number(row, "snapshot", (Long)at);
        }
    }
}

void timeline_data_add(json_object *run, StackTable *stacks, const Profile *profile)
{
    g_autoptr(GArray) levels = g_array_new(false, true, sizeof(Level));
    json_object *moments = json_add_array(run, "moments");

    json_set_text(run, "timeUnit", time_unit_names[profile->run.time_unit]);
    add_readings(json_add_array(run, "readings"), profile);
    add_marks(json_add_array(run, "marks"), profile);
    for (size_t i = 0; i < array_size(profile->snapshots); i++) {
        const Snapshot *snapshot = ARRAY_AT(Snapshot, profile->snapshots, i);

        if (snapshot->kind == SNAPSHOT_TOTALS)
            continue;
        g_autoptr(Array) usage = usage_unpack(snapshot->usage);
        json_object *moment = json_append_object(moments);
        json_set_number(moment, "number", (Long)i);
        json_set_number(moment, "time", (Long)snapshot->time);
        json_set_flag(moment, "isPeak", snapshot->kind == SNAPSHOT_PEAK);
        add_changes(moment, stacks, levels, usage);
    }
}
