#include "core/formats/records.h"

#include "core/base/text.h"
#include "core/blame/wrappers.h"
#include "core/formats/chain_records.h"
#include "core/formats/inspection_records.h"
#include "core/formats/pool_records.h"
#include "core/formats/profile_format.h"
#include "core/formats/resource_records.h"
#include "core/formats/use_records.h"

/* Of all changes together, each of which can count in every snapshot. */
#define MOST_CHANGED_BYTES (1ULL << 49)

Records records_start(ProfileFile *file, ULong version)
{
    UsagePacker nothing = usage_packer(false);

    *file = (ProfileFile){{.objects.first = all_objects.count,
                           .calls.first = all_calls.count,
                           .contexts.first = contexts_end(),
                           .snapshots = NEW_ARRAY(Snapshot)},
                          .places = NEW_ARRAY(NamedPlace)};
    return (Records){file,
                     &file->profile,
                     .changes = usage_packer(false),
                     .usage = usage_packed(&nothing, NULL),
                     .version = version,
                     .data = NEW_ARRAY(DataPiece)};
}

static void finish_snapshot(Records *records)
{
    Snapshot *snapshot = array_last(records->profile->snapshots);

    records->usage = usage_packed(&records->changes, records->usage);
    if (snapshot && snapshot->kind != SNAPSHOT_TOTALS)
        snapshot->usage = records->usage;
}

void records_finish(Records *records)
{
    Profile *profile = records->profile;

    finish_snapshot(records);
    finish_sample(records);
    finish_histories(profile);
    profile->objects.end = all_objects.count;
    profile->calls.end = all_calls.count;
    profile->contexts.end = contexts_end();
    profile_sum_leaks(profile);
    array_delete(records->data);
}

static void take_own_number(Fields *fields, const Table *table, unsigned first)
{
    if (field_number(fields, INT32_MAX) != table->count - first)
        fields_fail(fields, "its number does not follow the last one's");
}

static void take_run(Records *records, Fields *fields)
{
    Run *run = &records->profile->run;

    run->target = target_names[field_choice(fields, target_names)];
    run->pid = (int)field_number(fields, INT32_MAX);
    run->time_unit = field_choice(fields, time_unit_names);
    run->counts_pages = FIELD_CHOICE(fields, "blocks", "pages");
    run->command = field_text(fields) ?: "";
    run->options = field_text(fields);
}

static void take_tracked(Records *records, Fields *fields)
{
    records->profile->run.tracked = field_number(fields, UINT32_MAX);
}

static void take_object(Records *records, Fields *fields)
{
    take_own_number(fields, &all_objects, records->profile->objects.first);
    CodeObject object = {.path = field_text(fields) ?: ""};

    object.soname = field_text(fields);
    object.bias = field_number(fields, UINTPTR_MAX);
    object.start = field_number(fields, UINTPTR_MAX);
    object.end = field_number(fields, UINTPTR_MAX);
    object.file_offset = field_number(fields, UINT64_MAX);
    object.is_replacement = field_number(fields, 1);
    object.identity.build_id = field_text(fields);
    object.identity.debug_link = field_text(fields);
    object.identity.debug_link_crc = field_number(fields, UINT32_MAX);
    object.identity.text_checksum = field_number(fields, UINT32_MAX);
    object_add(object);
}

static void take_named_place(Records *records, Fields *fields)
{
    const CodeObject *object;
    Addr address = take_place(records, fields, &object);

    if (!object) {
        fields_fail(fields, "a place with names needs an object");
        return;
    }
    records->frames = NEW_ARRAY(SourceFrame);
    array_add(records->file->places, &(NamedPlace){object, address, records->frames});
}

static void take_frame(Records *records, Fields *fields)
{
    enum { MOST_INLINED = 1000 };
    SourceFrame frame = {.function = field_text(fields)};

    frame.directory = field_text(fields);
    frame.file = field_text(fields);
    frame.line = field_number(fields, UINT32_MAX);
    if (records->frames && array_size(records->frames) < MOST_INLINED)
        array_add(records->frames, &frame);
    else
        fields_fail(fields, "a frame must be one of at most 1000 after a place");
}

static void take_call(Records *records, Fields *fields)
{
    take_own_number(fields, &all_calls, records->profile->calls.first);
    Call call = {0};

    call.address = take_place(records, fields, &call.object);
    call.key.flags = field_number(fields, 1) ? CALL_SIGNAL : 0;
    if (fields_are_left(fields)) {
        bool has_left = FIELD_CHOICE(fields, "entered", "left");

        call.key.target = take_place(records, fields, &call.target_object);
        call.key.flags |= has_left ? CALL_LEFT : 0;
        call.has_unnamed_callee = !has_left && call.target_object;
    }
    call_add(call);
}

static void take_symbols(Records *records, Fields *fields)
{
    unsigned id = take_row(fields, &all_calls, records->profile->calls.first);

    if (!fields->problem) {
        call_by_id(id)->symbol = field_text(fields);
        call_by_id(id)->allocator = field_text(fields);
    }
}

static void take_named(Records *records, Fields *fields)
{
    unsigned id = take_row(fields, &all_calls, records->profile->calls.first);
    const char *language = field_text(fields);
    const char *function = field_text(fields);
    const char *path = field_text(fields);
    unsigned line = field_number(fields, UINT32_MAX);

    if (fields->problem)
        return;
    if (language && function && !call_by_id(id)->object)
        call_by_id(id)->named = named_code(language, function, path, line);
    else
        fields_fail(fields, "named code needs a language, a function, and a call with no object");
}

static void take_wrapper(Records *records, Fields *fields)
{
    CodePlace place;

    place.address = take_place(records, fields, &place.object);
    if (!fields->problem)
        wrappers_add(place);
}

static void take_new_context(Records *records, Fields *fields)
{
    take_own_number(fields, &all_contexts, records->profile->contexts.first);
    ContextId parent = take_context(records, fields);

    context_add(parent, take_row(fields, &all_calls, records->profile->calls.first));
}

static void take_measure(Records *records, Fields *fields)
{
    const char *name = field_word(fields);
    int index = text_index_among(name, measure_choices());
    Array *of_later_release = NULL;
    Array **measure = strcmp(name, PROFILE_LOST_THROUGH) == 0 ? &records->profile->lost_through
                      : strcmp(name, PROFILE_SUPPRESSED) == 0 ? &records->profile->suppressed
                      : index >= 0 && index != MEASURE_LEAKED ? &records->profile->measures[index]
                                                              : &of_later_release;

    if (measure == &of_later_release && records->version == 1)
        fields_fail(fields, text_format("'%s' has no meaning here", field_excerpt(name)));
    else if (*measure)
        fields_fail(fields, "this measure has come before");
    else
        records->measure = *measure = NEW_ARRAY(Share);
}

static void take_share(Records *records, Fields *fields)
{
    ContextId context = take_context(records, fields);
    Long bytes = take_amount(records, fields);

    if (records->measure)
        usage_add(records->measure, context, bytes, take_amount(records, fields));
    else
        fields_fail(fields, "a share must follow a measure");
}

static void take_snapshot(Records *records, Fields *fields)
{
    enum { MOST_SNAPSHOTS = 10000 };
    Snapshot snapshot = {.kind = FIELD_CHOICE(fields, PROFILE_SNAPSHOT_KINDS)};

    finish_snapshot(records);
    records->changes = usage_packer(false);
    snapshot.time = field_number(fields, INT64_MAX);
    snapshot.totals.heap = take_amount(records, fields);
    snapshot.totals.extra = take_amount(records, fields);
    snapshot.totals.stacks = take_amount(records, fields);
    snapshot.mark = fields_are_left(fields) ? field_number(fields, UINT32_MAX) : 0;
    snapshot.others.are_known = fields_are_left(fields);
    for (Resource other = RESOURCE_FIRST_OTHER; snapshot.others.are_known && other < RESOURCES;
         other++)
        snapshot.others.amounts[other] = take_amount(records, fields);
    if (array_add(records->profile->snapshots, &snapshot) == MOST_SNAPSHOTS)
        fields_fail(fields, "there can be at most 10,000 snapshots");
}

static void take_change(Records *records, Fields *fields)
{
    const Snapshot *snapshot = last_of(records->profile->snapshots, fields, "snapshot");
    Share change = {.context = take_context(records, fields)};

    change.bytes = (Long)field_number(fields, MOST_CHANGED_BYTES - records->sum_of_changes);
    records->sum_of_changes += change.bytes;
    if (snapshot)
        usage_pack(&records->changes, change);
}

static void take_data(Records *records, Fields *fields)
{
    DataPiece piece = {.length = field_number(fields, SIZE_MAX)};

    piece.checksum = field_number(fields, UINT32_MAX);
    array_add(records->data, &piece);
    records->wants_data = !fields->problem;
}

static void take_graph(Records *records, Fields *fields)
{
    take_moment(records, fields);
    if (fields_are_left(fields))
        records->profile->walk.time = field_number(fields, INT64_MAX);
    if (records->file->graph_data || records->file->chains)
        fields_fail(fields, "a file has only one walk");
    records->file->graph_data = array_copy(records->data);
}

static void take_no_walk(Records *records, Fields *fields)
{
    records->profile->walk.failure = text_escaped(field_text(fields) ?: "", "");
}

static void take_native(Records *records, Fields *fields)
{
    records->profile->run.is_native = true;
    records->profile->run.sample_bytes = field_number(fields, INT64_MAX);
    records->profile->run.is_attached = field_number(fields, 1);
}

static void take_job(Records *records, Fields *fields)
{
    (void)fields;
    records->profile->is_finished_job = true;
}

static void take_epoch(Records *records, Fields *fields)
{
    records->profile->run.start = field_number(fields, UINT64_MAX);
    records->profile->next_epoch = field_number(fields, UINT32_MAX);
}

static void take_end(Records *records, Fields *fields)
{
    Array **measures = records->profile->measures;

    records->has_ended = true;
    if (!records->profile->run.target || !array_size(records->profile->snapshots) ||
        !measures[MEASURE_LIVE] || !measures[MEASURE_PEAK] ||
        (!records->profile->run.inspection &&
         (!measures[MEASURE_TOTAL] || !measures[MEASURE_TEMPORARY])))
        fields_fail(fields, "the run, a measure or the timeline is missing before it");
}

void records_take(Records *records, Fields *fields)
{
    /* The most frequent come first. */
    static const struct {
        const char *name;
        void (*take)(Records *records, Fields *fields);
    } kinds[] = {
        // clang-format off
        {"now", take_change},
        {"share", take_share},
        {"context", take_new_context},
        {"frame", take_frame},
        {"call", take_call},
        {"place", take_named_place},
        {"named", take_named},
        {"link", take_link},
        {"root", take_root},
        {"chain", take_chain},
        {"snapshot", take_snapshot},
        {"object", take_object},
        {"measure", take_measure},
        {"run", take_run},
        {"tracked", take_tracked},
        {"walk", take_walk},
        {"end", take_end},
        {"then", take_sample_change},
        {"sample", take_sample},
        {"reading", take_reading},
        {"mark", take_mark},
        {"held", take_holder_note},
        {"job", take_job},
        {"data", take_data},
        {"graph", take_graph},
        {"no-walk", take_no_walk},
        {"epoch", take_epoch},
        {"native", take_native},
        {"symbols", take_symbols},
        {"wrapper", take_wrapper},
        {"pools", take_pools},
        {"pool-marks", take_pool_marks},
        {"interpreter", take_interpreter},
        {"label", take_label},
        {"inspection", take_inspection},
        {"caveat", take_caveat},
        {"use", take_use},
        {"use-group", take_use_group},
        // clang-format on
    };
    const char *name = field_word(fields);
    unsigned kind = 0;

    while (kind < COUNT_OF(kinds) && strcmp(name, kinds[kind].name) != 0)
        kind++;
    if (records->has_ended)
        fields_fail(fields, "it comes after the end");
    else if (kind < COUNT_OF(kinds))
        kinds[kind].take(records, fields);
    else if (records->version == 1)
        fields_fail(fields, text_format("'%s' is no kind of record", field_excerpt(name)));
    if (records->version == 1 && fields_are_left(fields))
        fields_fail(fields, "it has too many fields");
    if (!records->wants_data)
        array_truncate(records->data, 0);
}
