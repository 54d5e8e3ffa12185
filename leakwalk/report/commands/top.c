/* The lines that hold the most. */
#include "core/answers/listing.h"
#include "core/blame/labels.h"
#include "report/commands/commands.h"
#include "report/commands/graph_json.h"

static void set_largest_stack(json_object *line, Resource resource, Share largest)
{
    json_object *stack = json_add_object(line, "largest_stack");
    View view = view_outer(view_for_lists(largest.context));

    json_set_amount(stack, resource, largest);
    json_object *callers = json_add_array(stack, "callers");
    json_object *frames = json_add_array(stack, "frames");
    for (int i = 0; view_frame(view) && i < report_options.callers; i++, view = view_outer(view)) {
        json_object_array_add(callers, json_text(label_frame(view_frame(view))));
        json_set_frame(json_append_object(frames), view_frame(view));
    }
}

static void print_as_json(Output *out, const Profile *profile, Measure measure)
{
    g_autoptr(json_object) answer = json_object_new_object();
    g_autoptr(Array) ranks = ranking_of(profile->measures[measure]);
    Resource resource = measure_resource(measure);

    json_set_text(answer, "command", profile->run.command);
    json_set_text(answer, "measure", measure_names(measure).name);
    json_set_amount(answer, resource, usage_total(profile->measures[measure]));
    json_object *lines = json_add_array(answer, "lines");
    for (size_t i = 0;
         i < MIN(array_size(ranks), options_most_lines()) && ARRAY_AT(Rank, ranks, i)->bytes; i++) {
        const Rank *rank = ARRAY_AT(Rank, ranks, i);
        json_object *line = json_append_object(lines);

        json_set_text(line, "line", rank->label);
        json_set_frame(json_add_object(line, "frame"),
                       view_frame(view_for_lists(rank->largest.context)));
        json_set_amount(line, resource, (Share){0, rank->bytes, rank->blocks});
        if (report_options.callers)
            set_largest_stack(line, resource, rank->largest);
    }
    json_set_wrappers(answer, profile->measures[measure]);
    json_print(out, answer);
}

int command_top(Output *out, const Request *request)
{
    const Profile *profile = &request->input->file.profile;
    Measure measure = input_measure(request->input, MEASURE_PEAK);

    if (report_options.as_json) {
        print_as_json(out, profile, measure);
        return 0;
    }
    print(out, "%s %s, in %s\n",
          text_amount(measure_resource(measure), usage_total(profile->measures[measure])),
          measure_names(measure).meaning, text_escaped(profile->run.command, ""));
    list_sites(out, profile->measures[measure],
               (ListStyle){.most = options_most_lines(),
                           .callers = report_options.callers,
                           .resource = measure_resource(measure)});
    return 0;
}
