#include "report/profile/records.h"

#include "blame/rule_options.h"
#include "report/symbols/object_symbols.h"

/* Of all amounts together, and of all changes, each of which can count in every snapshot. */
#define MOST_BYTES (1ULL << 62)
#define MOST_CHANGED_BYTES (1ULL << 49)

Records records_start(Profile *profile)
{
    while (all_contexts.count < CONTEXT_FIRST_CALL)
        table_append(&all_contexts, sizeof(Context));
    profile->first_object = all_objects.count;
    profile->snapshots = NEW_ARRAY(Snapshot);
    return (Records){profile, all_calls.count, all_contexts.count, .changes = NEW_ARRAY(Share)};
}

static Long take_amount(Records *records, Fields *fields)
{
    ULong amount = field_number(fields, MOST_BYTES - records->sum);

    records->sum += amount;
    return (Long)amount;
}

/* A reference to one of this profile's rows of a table, which starts at `first`. */
static UInt take_row(Fields *fields, const Table *table, UInt first)
{
    UInt row = field_number(fields, G_MAXINT);

    if (row >= table->count - first)
        fields_fail(fields, text_format("nothing before it has the number %u", row));
    return fields->problem ? 0 : first + row;
}

static void take_own_number(Fields *fields, const Table *table, UInt first)
{
    if (field_number(fields, G_MAXINT) != table->count - first)
        fields_fail(fields, "its number does not follow the last one's");
}

static ContextId take_context(const Records *records, Fields *fields)
{
    if (g_ascii_isdigit(*fields->rest))
        return take_row(fields, &all_contexts, records->first_context);
    return CONTEXT_ROOT + FIELD_CHOICE(fields, PROFILE_ROOT_CONTEXTS);
}

static Addr take_place(const Records *records, Fields *fields, const CodeObject **object)
{
    *object = NULL;
    if (field_is_none(fields))
        return field_number(fields, ULONG_MAX);
    UInt id = take_row(fields, &all_objects, records->profile->first_object);
    if (fields->problem)
        return 0;
    *object = TABLE_AT(CodeObject, all_objects, id);
    return (*object)->bias + field_number(fields, ULONG_MAX);
}

static void take_run(Records *records, Fields *fields)
{
    static const char *const targets[] = {TARGET_NAMES, NULL};
    static const char *const units[] = {TIME_UNIT_NAMES, NULL};
    Run *run = &records->profile->run;

    records->profile->target = targets[field_choice(fields, targets)];
    run->pid = (Int)field_number(fields, G_MAXINT);
    run->time_unit = units[field_choice(fields, units)];
    run->counts_pages = FIELD_CHOICE(fields, "blocks", "pages");
    run->command = field_text(fields) ?: "";
    run->options = field_text(fields);
}

static void take_object(Records *records, Fields *fields)
{
    take_own_number(fields, &all_objects, records->profile->first_object);
    CodeObject object = {.id = all_objects.count, .path = field_text(fields) ?: ""};

    object.soname = field_text(fields);
    object.bias = field_number(fields, ULONG_MAX);
    object.start = field_number(fields, ULONG_MAX);
    object.end = field_number(fields, ULONG_MAX);
    object.file_offset = field_number(fields, G_MAXUINT64);
    object.is_replacement = field_number(fields, 1);
    object.identity.build_id = field_text(fields);
    object.identity.debug_link = field_text(fields);
    object.identity.debug_link_crc = field_number(fields, G_MAXUINT);
    object.identity.text_checksum = field_number(fields, G_MAXUINT);
    object.debug_info = object_symbols_for(&object);
    table_append(&all_objects, sizeof object);
    *TABLE_AT(CodeObject, all_objects, object.id) = object;
    records->profile->object_count++;
}

static void take_named_place(Records *records, Fields *fields)
{
    const CodeObject *object;
    Addr address = take_place(records, fields, &object);

    if (object)
        records->frames = object_symbols_record(object, address);
    else
        fields_fail(fields, "a place with names needs an object");
}

static void take_frame(Records *records, Fields *fields)
{
    enum { MOST_INLINED = 1000 };
    SourceFrame frame = {.function = field_text(fields)};

    frame.directory = field_text(fields);
    frame.file = field_text(fields);
    frame.line = field_number(fields, G_MAXUINT);
    if (records->frames && records->frames->len < MOST_INLINED)
        g_array_append_val(records->frames, frame);
    else
        fields_fail(fields, "a frame must be one of at most 1000 after a place");
}

static void take_call(Records *records, Fields *fields)
{
    take_own_number(fields, &all_calls, records->first_call);
    Call call = {.id = all_calls.count};

    call.address = take_place(records, fields, &call.object);
    call.key.flags = field_number(fields, 1) ? CALL_SIGNAL : 0;
    if (fields_are_left(fields)) {
        Bool has_left = FIELD_CHOICE(fields, "entered", "left");

        call.key.target = take_place(records, fields, &call.target_object);
        call.key.flags |= has_left ? CALL_LEFT : 0;
        call.has_unnamed_callee = !has_left && call.target_object;
    }
    *call_by_id(table_append(&all_calls, sizeof call)) = call;
}

static void take_new_context(Records *records, Fields *fields)
{
    take_own_number(fields, &all_contexts, records->first_context);
    Context context = {.parent = take_context(records, fields)};

    context.call = take_row(fields, &all_calls, records->first_call);
    *context_by_id(table_append(&all_contexts, sizeof context)) = context;
}

static void take_measure(Records *records, Fields *fields)
{
    XArray **measure = &records->profile->measures[FIELD_CHOICE(fields, PROFILE_MEASURE_NAMES)];

    if (*measure)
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
    Snapshot snapshot = {.kind = FIELD_CHOICE(fields, PROFILE_SNAPSHOT_KINDS),
                         .detail = NEW(struct PackedUsage)};

    snapshot.time = field_number(fields, G_MAXINT64);
    snapshot.totals.heap = take_amount(records, fields);
    snapshot.totals.extra = take_amount(records, fields);
    snapshot.totals.stacks = take_amount(records, fields);
    *snapshot.detail = (struct PackedUsage){records->changes, array_size(records->changes)};
    if (VG_(addToXA)(records->profile->snapshots, &snapshot) == MOST_SNAPSHOTS)
        fields_fail(fields, "there can be at most 10,000 snapshots");
}

/* NULL, and a problem, if there is none. */
static void *last_of(const XArray *array, Fields *fields, const char *name)
{
    if (!array_size(array))
        fields_fail(fields, text_format("it must follow a %s", name));
    return array_size(array) ? VG_(indexXA)(array, array_size(array) - 1) : NULL;
}

static void take_change(Records *records, Fields *fields)
{
    const Snapshot *snapshot = last_of(records->profile->snapshots, fields, "snapshot");
    Share change = {.context = take_context(records, fields)};

    change.bytes = (Long)field_number(fields, MOST_CHANGED_BYTES - records->sum_of_changes);
    records->sum_of_changes += change.bytes;
    if (snapshot)
        snapshot->detail->count = VG_(addToXA)(records->changes, &change) + 1;
}

static void take_walk(Records *records, Fields *fields)
{
    Holdings *holdings = &records->profile->holdings;

    holdings->moment = text_escaped(field_text(fields) ?: "", "");
    holdings->heap_bytes = take_amount(records, fields);
    holdings->chains = holdings->chains ?: NEW_ARRAY(Chain);
}

static ChainLink take_blocks(Records *records, Fields *fields)
{
    ChainLink link = {.bytes = take_amount(records, fields), .contexts = NEW_ARRAY(ContextId)};

    link.count = take_amount(records, fields);
    link.size = field_number(fields, LONG_MAX);
    link.class = field_text(fields);
    link.has_offset = !field_is_none(fields);
    link.offset = link.has_offset ? field_number(fields, ULONG_MAX) : 0;
    link.is_held_inside = field_number(fields, 1);
    link.is_aside = field_number(fields, 1);
    do
        VG_(addToXA)(link.contexts, &(ContextId){take_context(records, fields)});
    while (fields_are_left(fields));
    return link;
}

static void take_chain(Records *records, Fields *fields)
{
    Chain chain = {.kind = FIELD_CHOICE(fields, PROFILE_LEAK_KINDS), .links = NEW_ARRAY(ChainLink)};

    chain.held = take_blocks(records, fields);
    if (records->profile->holdings.chains)
        g_array_append_val(records->profile->holdings.chains, chain);
    else
        fields_fail(fields, "it must follow a walk");
}

static void take_root(Records *records, Fields *fields)
{
    Chain *chain = last_of(records->profile->holdings.chains, fields, "chain");
    ChainRoot root = {.kind = FIELD_CHOICE(fields, PROFILE_ROOT_KINDS)};

    root.thread = field_number(fields, G_MAXUINT);
    root.address = take_place(records, fields, &root.object);
    root.variable = field_text(fields);
    if (!field_is_none(fields)) {
        UInt id = take_row(fields, &all_calls, records->first_call);

        root.call = !fields->problem && call_by_id(id)->address ? call_by_id(id) : NULL;
    }
    root.context = field_is_none(fields) ? CONTEXT_START_UP : take_context(records, fields);
    if (chain) {
        chain->has_root = True;
        chain->root = root;
    }
}

static void take_link(Records *records, Fields *fields)
{
    Chain *chain = last_of(records->profile->holdings.chains, fields, "chain");
    ChainLink link = take_blocks(records, fields);

    if (chain)
        g_array_append_val(chain->links, link);
}

static void take_end(Records *records, Fields *fields)
{
    XArray **measures = records->profile->measures;
    const XArray *definite = measures[PROFILE_FIRST_KIND + LEAK_DEFINITE];
    const XArray *indirect = measures[PROFILE_FIRST_KIND + LEAK_INDIRECT];

    records->has_ended = True;
    if (!records->profile->target || !records->profile->snapshots->len || !measures[PROFILE_LIVE] ||
        !measures[PROFILE_PEAK] || !measures[PROFILE_TOTAL] || !measures[PROFILE_TEMPORARY])
        fields_fail(fields, "the run, a measure or the timeline is missing before it");
    if (definite && indirect)
        measures[PROFILE_LEAKED] =
            g_array_append_vals(g_array_copy((XArray *)definite), indirect->data, indirect->len);
}

void records_take(Records *records, Fields *fields)
{
    /* The most frequent come first. */
    static const struct {
        const char *name;
        void (*take)(Records *records, Fields *fields);
    } kinds[] = {
        {"now", take_change},        {"share", take_share},   {"context", take_new_context},
        {"frame", take_frame},       {"call", take_call},     {"place", take_named_place},
        {"link", take_link},         {"root", take_root},     {"chain", take_chain},
        {"snapshot", take_snapshot}, {"object", take_object}, {"measure", take_measure},
        {"run", take_run},           {"walk", take_walk},     {"end", take_end}};
    const char *name = field_word(fields);
    UInt kind = 0;

    while (kind < COUNT_OF(kinds) && strcmp(name, kinds[kind].name) != 0)
        kind++;
    if (records->has_ended)
        fields_fail(fields, "it comes after the end");
    else if (kind == COUNT_OF(kinds))
        fields_fail(fields, text_format("'%.40s' is no kind of record", name));
    else
        kinds[kind].take(records, fields);
    if (fields_are_left(fields))
        fields_fail(fields, "it has too many fields");
}
