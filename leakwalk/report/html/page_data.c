#include "report/html/page_data.h"

#include "core/model/run_limits.h"
#include "report/html/finding_data.h"
#include "report/html/timeline_data.h"
#include "report/html/use_data.h"
#include "report/html/walk_data.h"

static void add_measure(json_object *measures, StackTable *stacks, Measure measure,
                        const Array *usage)
{
    json_object *object = json_append_object(measures);
    Column *numbers = column_in(object, "stacks");
    Column *bytes = column_in(object, "bytes");
    Column *blocks = column_in(object, "blocks");

    json_set_text(object, "name", measure_names(measure).name);
    json_set_text(object, "meaning", measure_names(measure).meaning);
    json_set_text(object, "item", resource_names[measure_resource(measure)].item);
    json_set_flag(object, "hasBytes", resource_names[measure_resource(measure)].has_bytes);
    for (size_t i = 0; i < array_size(usage); i++) {
        const Share *share = ARRAY_AT(Share, usage, i);

        column_add(numbers, stack_number(stacks, share->context));
        column_add(bytes, share->bytes);
        column_add(blocks, share->blocks);
    }
}

static void add_inspection(json_object *object, const Inspection *inspection)
{
    json_object *resident = json_add_array(object, "resident");

    json_set_flag(object, "isOfCore", inspection->is_of_core);
    json_set_text(object, "allocators", inspection->allocators);
    for (ResidentPart part = 0; part < RESIDENT_PARTS; part++)
        json_append_number(resident, (Long)inspection->resident[part]);
}

static void add_about(json_object *run, const Input *input)
{
    const Run *about = &input->file.profile.run;
    g_auto(Buffer) limits = buffer_start();

    json_set_text(run, "file", text_file_name(input->name));
    json_set_text(run, "command", about->command);
    json_set_text(run, "target", about->target);
    run_print_limits(&limits.out, about, "");
    json_set_lines(run, "limits", buffer_text(&limits));
    if (about->inspection)
        add_inspection(json_add_object(run, "inspection"), about->inspection);
}

static void add_run(json_object *runs, PageTables *tables, Input *input)
{
    const Profile *profile = &input->file.profile;
    StackTable *stacks = &tables->stacks;
    json_object *run = json_append_object(runs);
    json_object *measures = json_add_array(run, "measures");

    options_apply_to(profile);
    input_add_leak_kinds(input);
    add_about(run, input);
    for (Measure measure = 0; measure < MEASURES; measure++) {
        if (profile->measures[measure])
            add_measure(measures, stacks, measure, profile->measures[measure]);
    }
    timeline_data_add(run, stacks, profile);
    use_data_add(run, stacks, &profile->use);
    walk_data_add(run, tables, input);
    json_set_wrappers(run, profile->measures[MEASURE_TOTAL]);
    finding_data_add(run, &tables->clues, input);
}

static void note_sites(ProfilePair *pair, const Profile *profile, Measure measure)
{
    const Array *usage = profile->measures[measure];

    options_apply_to(profile);
    for (size_t i = 0; i < array_size(usage); i++)
        pair_note_site(pair, view_frame(view_for_lists(ARRAY_AT(Share, usage, i)->context)));
}

json_object *page_data(Input *earlier, Input *input)
{
    Measure measure = input_measure(input, earlier ? MEASURE_LIVE : MEASURE_PEAK);
    g_autoptr(GHashTable) inlined = g_hash_table_new(NULL, NULL);
    ProfilePair pair = {earlier ? &earlier->file.profile : NULL, &input->file.profile, inlined};
    json_object *data = json_object_new_object();
    json_object *runs = json_add_array(data, "runs");
    json_object *kinds = json_add_array(data, "kinds");
    PageTables tables = {.stacks = stack_table_in(data, earlier ? &pair : NULL)};
    FrameTable *frames = &tables.stacks.frames;

    tables.holders = holder_tree_in(data, frames);
    tables.clues = (ClueTable){json_add_array(data, "clues"), .frames = frames};
    if (report_options.measure != NOT_GIVEN)
        json_set_text(data, "measure", measure_names(measure).name);
    json_set_flag(data, "hasSource", report_options.source_folder);
    for (unsigned kind = 0; kind < LEAK_KINDS; kind++)
        json_object_array_add(kinds, json_text(leak_kinds[kind].name));
    if (earlier) {
        note_sites(&pair, pair.earlier, input_measure(earlier, measure));
        note_sites(&pair, pair.later, measure);
        frames->is_at_earlier = true;
        add_run(runs, &tables, earlier);
        frames->is_at_earlier = false;
    }
    add_run(runs, &tables, input);
    clue_table_destroy(&tables.clues);
    holder_tree_destroy(&tables.holders);
    stack_table_destroy(&tables.stacks);
    return data;
}
