#include "report/html/page_data.h"

#include "core/model/run_limits.h"
#include "report/commands/verdict_json.h"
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

static void add_about(json_object *run, const Input *input)
{
    const Run *about = &input->file.profile.run;
    g_auto(Buffer) limits = buffer_start();

    json_set_text(run, "file", text_file_name(input->name));
    json_set_text(run, "command", about->command);
    json_set_text(run, "target", about->target);
    run_print_limits(&limits.out, about, "");
    json_set_lines(run, "limits", buffer_text(&limits));
}

static void add_run(json_object *runs, StackTable *stacks, HolderTree *holders, Input *input)
{
    const Profile *profile = &input->file.profile;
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
    walk_data_add(run, stacks, holders, input);
    json_set_wrappers(run, profile->measures[MEASURE_TOTAL]);

    Verdict verdict = input_verdict(input);
    json_set_verdict(run, &verdict);
    verdict_destroy(&verdict);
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
    StackTable stacks = stack_table_in(data, earlier ? &pair : NULL);
    HolderTree holders = holder_tree_in(data, &stacks.frames);

    json_set_text(data, "measure", measure_names(measure).name);
    for (unsigned kind = 0; kind < LEAK_KINDS; kind++)
        json_object_array_add(kinds, json_text(leak_kinds[kind].name));
    if (earlier) {
        note_sites(&pair, pair.earlier, input_measure(earlier, measure));
        note_sites(&pair, pair.later, measure);
        add_run(runs, &stacks, &holders, earlier);
    }
    add_run(runs, &stacks, &holders, input);
    holder_tree_destroy(&holders);
    stack_table_destroy(&stacks);
    return data;
}
