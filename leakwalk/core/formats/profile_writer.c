#include "core/formats/profile_writer.h"

#include "core/base/text.h"
#include "core/blame/symbols.h"
#include "core/blame/wrappers.h"
#include "core/formats/inspection_records.h"
#include "core/formats/pool_records.h"
#include "core/formats/profile_format.h"

typedef struct {
    Output *out;
    const Profile *profile;
    HashTable places; /* The first frame of each that has been written. */
} Writer;

/* Most of a file is words and numbers, for which printf is slow. */
static void write_word(Output *out, const char *word)
{
    out->write(out, word, strlen(word));
}

static void write_number(Output *out, ULong number)
{
    char text[sizeof " 18446744073709551615"];
    char *start = text + sizeof text;

    do {
        *--start = (char)('0' + number % 10);
    } while (number /= 10);
    *--start = ' ';
    out->write(out, start, text + sizeof text - start);
}

static void write_context(const Writer *writer, ContextId context)
{
    static const char *const roots[] = {PROFILE_ROOT_CONTEXTS};

    if (context_is_root(context))
        field_write_text(writer->out,
                         context < CONTEXT_ROOT ? NULL : roots[context - CONTEXT_ROOT]);
    else
        write_number(writer->out, context - writer->profile->contexts.first);
}

static void write_place(const Writer *writer, const CodeObject *object, Addr address)
{
    if (object)
        print(writer->out, " %u 0x%lx", object->id - writer->profile->objects.first,
              address - object->bias);
    else
        print(writer->out, " " PROFILE_NONE " 0x%lx", address);
}

void profile_write_heading(Output *out, const Run *run)
{
    print(out, "%s %d\nrun %s %d %s %s", PROFILE_MAGIC, PROFILE_VERSION, run->target, run->pid,
          time_unit_names[run->time_unit], run->counts_pages ? "pages" : "blocks");
    field_write_text(out, run->command);
    field_write_text(out, run->options);
    write_word(out, "\n");
    if (run->is_native)
        print(out, "native %llu %d\n", run->sample_bytes, run->is_attached);
    if (run->tracked)
        print(out, "tracked %u\n", run->tracked);
}

static void write_objects(Output *out, Rows objects)
{
    for (unsigned id = objects.first; id < objects.end; id++) {
        const CodeObject *object = object_by_id(id);

        print(out, "object %u", id - objects.first);
        field_write_text(out, object->path);
        field_write_text(out, object->soname);
        print(out, " 0x%lx 0x%lx 0x%lx 0x%llx %d", object->bias, object->start, object->end,
              object->file_offset, object->is_replacement);
        field_write_text(out, object->identity.build_id);
        field_write_text(out, object->identity.debug_link);
        print(out, " 0x%x 0x%x\n", object->identity.debug_link_crc, object->identity.text_checksum);
    }
}

static void write_frames(Writer *writer, const Array *frames)
{
    const SourceFrame *first = ARRAY_AT(SourceFrame, frames, 0);
    Output *out = writer->out;
    bool is_new = false;

    if (array_size(frames) > 1 || first->function || first->file)
        hash_number(&writer->places, (uintptr_t)first, &is_new);
    if (!is_new)
        return;
    write_word(out, "place");
    write_place(writer, first->object, first->address);
    for (const SourceFrame *frame = first; frame < first + array_size(frames); frame++) {
        write_word(out, "\nframe");
        field_write_text(out, frame->function);
        field_write_text(out, frame->directory);
        field_write_text(out, frame->file);
        print(out, " %u", frame->line);
    }
    write_word(out, "\n");
}

static void write_named(Output *out, unsigned row, const NamedCode *named)
{
    print(out, "\nnamed %u", row);
    field_write_text(out, named->language);
    field_write_text(out, named->function);
    field_write_text(out, named->path);
    write_number(out, named->line);
}

static void write_calls(Writer *writer, Rows calls)
{
    for (unsigned id = calls.first; id < calls.end; id++) {
        const Call *call = call_by_id(id);
        bool has_left = call->key.flags & CALL_LEFT;

        write_frames(writer, symbols_of_place(call->object, call->address, false));
        if (has_left)
            write_frames(writer, symbols_of_place(call->target_object, call->key.target, true));
        print(writer->out, "call %u", id - calls.first);
        write_place(writer, call->object, call->address);
        print(writer->out, " %d", (call->key.flags & CALL_SIGNAL) != 0);
        if (has_left || call->has_unnamed_callee) {
            print(writer->out, has_left ? " left" : " entered");
            write_place(writer, call->target_object, call->key.target);
        }
        if (call->named)
            write_named(writer->out, id - calls.first, call->named);
        if (call->symbol || call->allocator) {
            print(writer->out, "\nsymbols %u", id - calls.first);
            field_write_text(writer->out, call->symbol);
            field_write_text(writer->out, call->allocator);
        }
        write_word(writer->out, "\n");
    }
}

static void write_wrappers(const Writer *writer)
{
    Array *places = wrappers_places();

    for (size_t i = 0; i < array_size(places); i++) {
        const CodePlace *place = ARRAY_AT(CodePlace, places, i);

        write_word(writer->out, "wrapper");
        write_place(writer, place->object, place->address);
        write_word(writer->out, "\n");
    }
    array_delete(places);
}

static void write_contexts(const Writer *writer, Rows contexts)
{
    for (ContextId id = contexts.first; id < contexts.end; id++) {
        write_word(writer->out, "context");
        write_context(writer, id);
        write_context(writer, context_by_id(id)->parent);
        write_number(writer->out, context_by_id(id)->call - writer->profile->calls.first);
        write_word(writer->out, "\n");
    }
}

static void write_measure(const Writer *writer, const char *name, const Array *usage)
{
    print(writer->out, "measure %s\n", name);
    for (size_t i = 0; i < array_size(usage); i++) {
        const Share *share = ARRAY_AT(Share, usage, i);

        write_word(writer->out, "share");
        write_context(writer, share->context);
        write_number(writer->out, share->bytes);
        write_number(writer->out, share->blocks);
        write_word(writer->out, "\n");
    }
}

/* Most of a heap stands still, so a snapshot lists only what differs from the one before. */
typedef struct {
    const char *record;
    bool with_blocks;
    Share *before, *now; /* By context. The second is all 0 between snapshots. */
} Changes;

static Changes changes_start(const Writer *writer, const char *record, bool with_blocks)
{
    ContextId end = writer->profile->contexts.end;

    return (Changes){record, with_blocks, NEW_ZEROED(Share, end), NEW_ZEROED(Share, end)};
}

static void changes_finish(const Changes *changes)
{
    platform_release(changes->before);
    platform_release(changes->now);
}

static void write_changes(const Writer *writer, const Changes *changes, const PackedUsage *packed)
{
    Array *usage = usage_unpack(packed);
    Share *before = changes->before, *now = changes->now;

    for (size_t i = 0; i < array_size(usage); i++)
        now[ARRAY_AT(Share, usage, i)->context] = *ARRAY_AT(Share, usage, i);
    for (ContextId context = 0, end = writer->profile->contexts.end; context < end; context++) {
        if (now[context].bytes != before[context].bytes ||
            (changes->with_blocks && now[context].blocks != before[context].blocks)) {
            before[context] = now[context];
            write_word(writer->out, changes->record);
            write_context(writer, context);
            write_number(writer->out, now[context].bytes);
            if (changes->with_blocks)
                write_number(writer->out, now[context].blocks);
            write_word(writer->out, "\n");
        }
        now[context] = (Share){0};
    }
    array_delete(usage);
}

static void write_timeline(const Writer *writer, const Array *snapshots)
{
    static const char *const kinds[] = {PROFILE_SNAPSHOT_KINDS};
    Changes changes = changes_start(writer, "now", false);

    for (size_t i = 0; i < array_size(snapshots); i++) {
        const Snapshot *snapshot = ARRAY_AT(Snapshot, snapshots, i);

        print(writer->out, "snapshot %s %llu %llu %llu %llu %u", kinds[snapshot->kind],
              snapshot->time, snapshot->totals.heap, snapshot->totals.extra,
              snapshot->totals.stacks, snapshot->mark);
        for (Resource other = RESOURCE_FIRST_OTHER; snapshot->others.are_known && other < RESOURCES;
             other++)
            write_number(writer->out, (Long)snapshot->others.amounts[other]);
        write_word(writer->out, "\n");
        if (snapshot->usage)
            write_changes(writer, &changes, snapshot->usage);
    }
    changes_finish(&changes);
}

static void write_use(const Writer *writer, const UseProfile *use)
{
    Output *out = writer->out;

    print(out, "use %llu\n", use->time);
    for (size_t i = 0; i < array_size(use->groups); i++) {
        const UseGroup *group = ARRAY_AT(UseGroup, use->groups, i);

        write_word(out, "use-group");
        write_context(writer, group->share.context);
        print(out, " %s %s %lld %lld %llu %llu %u\n", use_kind_names[group->kind],
              fate_names[group->fate], group->share.bytes, group->share.blocks,
              group->sizes.smallest, group->sizes.largest, group->lifetime_class);
    }
}

static void write_history(const Writer *writer, const History *history)
{
    Changes changes = changes_start(writer, "then", true);

    for (const Sample *one = history->samples; one < history->samples + history->count; one++) {
        print(writer->out, "sample %s %llu %llu %llu %u\n", resource_names[history->resource].name,
              one->milliseconds, one->changes, one->work, one->stacks);
        write_changes(writer, &changes, one->usage);
    }
    changes_finish(&changes);
}

static void write_moments(Output *out, const Profile *profile)
{
    for (size_t i = 0; i < array_size(profile->readings); i++) {
        const ProcessReading *reading = ARRAY_AT(ProcessReading, profile->readings, i);

        print(out, "reading %llu %llu %llu %llu", reading->moment.time,
              reading->moment.milliseconds, reading->resident.bytes, reading->resident.of_files);
        for (Resource resource = 0; resource < RESOURCES; resource++)
            print(out, " %llu", reading->amounts[resource]);
        write_word(out, "\n");
    }
    for (size_t i = 0; i < array_size(profile->marks); i++) {
        const MarkNote *mark = ARRAY_AT(MarkNote, profile->marks, i);

        print(out, "mark %llu %llu", mark->moment.time, mark->moment.milliseconds);
        field_write_text(out, mark->name);
        print(out, " %u\n", mark->epoch);
    }
}

static void write_holder_notes(const Writer *writer, const Array *notes)
{
    for (size_t i = 0; i < array_size(notes); i++) {
        const HolderNote *note = ARRAY_AT(HolderNote, notes, i);

        write_word(writer->out, "held");
        write_context(writer, note->context);
        field_write_text(writer->out, note->stored_in);
        for (size_t link = 0; link < array_size(note->holders); link++)
            field_write_text(writer->out, *ARRAY_AT(const char *, note->holders, link));
        write_word(writer->out, "\n");
    }
}

static void write_walk(Output *out, const WalkNote *walk)
{
    if (walk->moment) {
        write_word(out, "graph");
        field_write_text(out, walk->moment);
        print(out, " %llu %llu\n", walk->heap_bytes, walk->time);
    }
    if (walk->failure) {
        write_word(out, "no-walk");
        field_write_text(out, walk->failure);
        write_word(out, "\n");
    }
}

void profile_write_rest(Output *out, const Profile *profile)
{
    Writer writer = {out, .profile = profile};

    write_walk(out, &profile->walk);
    if (profile->next_epoch)
        print(out, "epoch %llu %u\n", profile->run.start, profile->next_epoch);
    write_objects(out, profile->objects);
    write_calls(&writer, profile->calls);
    hash_destroy(&writer.places);
    write_wrappers(&writer);
    pool_records_write(out, profile);
    inspection_records_write(out, profile);
    write_contexts(&writer, profile->contexts);
    for (Measure measure = 0; measure < MEASURES; measure++) {
        if (profile->measures[measure] && measure != MEASURE_LEAKED)
            write_measure(&writer, measure_names(measure).name, profile->measures[measure]);
    }
    if (profile->lost_through)
        write_measure(&writer, PROFILE_LOST_THROUGH, profile->lost_through);
    if (profile->suppressed)
        write_measure(&writer, PROFILE_SUPPRESSED, profile->suppressed);
    write_holder_notes(&writer, profile->holder_notes);
    if (profile->use.groups)
        write_use(&writer, &profile->use);
    write_timeline(&writer, profile->snapshots);
    for (Resource resource = 0; resource < RESOURCES; resource++)
        write_history(&writer, &profile->histories[resource]);
    if (profile->is_finished_job)
        write_word(out, "job\n");
    write_moments(out, profile);
    write_word(out, "end\n");
}
