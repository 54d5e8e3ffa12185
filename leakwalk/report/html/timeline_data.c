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

static void add_readings(json_object *run, const Array *readings)
{
    json_object *rows = json_add_array(run, "readings");

    for (size_t i = 0; i < array_size(readings); i++) {
        const ProcessReading *reading = ARRAY_AT(ProcessReading, readings, i);
        json_object *row = json_append_object(rows);

        json_set_number(row, "time", (Long)reading->moment.time);
        json_set_number(row, "resident", (Long)reading->resident.bytes);
        for (Resource resource = RESOURCE_FIRST_OTHER; resource < RESOURCES; resource++)
            json_set_number(row, resource_names[resource].name, (Long)reading->amounts[resource]);
    }
}

static void add_marks(json_object *run, const Array *marks)
{
    json_object *rows = json_add_array(run, "marks");

    for (size_t i = 0; i < array_size(marks); i++) {
        json_object *row = json_append_object(rows);

        json_set_text(row, "name", ARRAY_AT(MarkNote, marks, i)->name);
        json_set_number(row, "time", (Long)ARRAY_AT(MarkNote, marks, i)->moment.time);
    }
}

void timeline_data_add(json_object *run, StackTable *stacks, const Profile *profile)
{
    g_autoptr(GArray) levels = g_array_new(false, true, sizeof(Level));
    json_object *moments = json_add_array(run, "moments");

    json_set_text(run, "timeUnit", time_unit_names[profile->run.time_unit]);
    add_readings(run, profile->readings);
    add_marks(run, profile->marks);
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
