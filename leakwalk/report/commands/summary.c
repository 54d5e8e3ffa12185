/* The verdict, as the run itself printed it. */
#include "core/verdict/summary.h"
#include "core/blame/labels.h"
#include "report/commands/commands.h"
#include "report/commands/verdict_json.h"
#include "report/host/json.h"

static void add_texts(json_object *object, const char *key, const Array *texts)
{
    json_object *list = json_add_array(object, key);

    for (size_t i = 0; i < array_size(texts); i++)
        json_object_array_add(list, json_text(*ARRAY_AT(const char *, texts, i)));
}

void json_set_verdict(json_object *object, const Verdict *verdict)
{
    json_object *rows = json_add_array(object, "findings");

    for (size_t i = 0; i < array_size(verdict->findings); i++) {
        const Finding *finding = ARRAY_AT(Finding, verdict->findings, i);
        json_object *row = json_append_object(rows);

        json_set_text(row, "kind", finding_kind_names[finding->kind]);
        json_set_text(row, "measure", finding->line ? measure_names(finding->measure).name : NULL);
        json_set_amount(row, finding->resource, finding->amount);
        json_set_text(row, "line", finding->line);
        json_set_text(row, "headline",
                      finding->line ? label_frame(view_frame(finding->headline)) : NULL);
        if (finding->per_second > 0)
            json_object_object_add(row, "per_second", json_object_new_double(finding->per_second));
        json_set_text(row, "sentence", finding->sentence);
        add_texts(row, "details", finding->details);
        add_texts(row, "holders", finding->holders);
    }
    add_texts(object, "remarks", verdict->remarks);
}

void json_set_amount(json_object *object, Resource resource, Share share)
{
    if (resource_names[resource].has_bytes)
        json_set_number(object, "bytes", share.bytes);
    json_set_number(object, text_format("%ss", resource_names[resource].item), share.blocks);
}

/* A large graph is read only if it has something to add. */
Verdict input_verdict(Input *input)
{
    input_add_leak_kinds(input);
    Verdict verdict = verdict_find(&input->file.profile, input->graph);

    if (!input->graph && input->file.graph_data &&
        (verdict_wants_graph(&verdict) || input->file.profile.run.tracked)) {
        verdict_destroy(&verdict);
        verdict = verdict_find(&input->file.profile, input_graph(input));
    }
    return verdict;
}

int command_summary(Output *out, const Request *request)
{
    const Profile *profile = &request->input->file.profile;
    Verdict verdict = input_verdict(request->input);
    g_autoptr(json_object) answer = json_object_new_object();

    if (report_options.as_json) {
        json_set_text(answer, "command", profile->run.command);
        json_set_verdict(answer, &verdict);
        json_print(out, answer);
    } else {
        summary_print(out, profile, &verdict, NULL);
    }
    verdict_destroy(&verdict);
    return 0;
}
