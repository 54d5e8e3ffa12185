/* The verdict on one run, as the run itself printed it, or each finding of many runs once. */
#include "core/verdict/summary.h"
#include "core/answers/suppressing.h"
#include "core/blame/labels.h"
#include "core/options/options.h"
#include "core/options/styles.h"
#include "core/verdict/source_lines.h"
#include "report/commands/commands.h"
#include "report/commands/graph_json.h"
#include "report/commands/verdict_json.h"
#include "report/diagnostics/formats.h"
#include "report/diagnostics/gathering.h"
#include "report/host/json.h"
#include "report/profiles/saved_leaks.h"
#include "report/symbols/source_paths.h"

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

/* A large graph is read only if it has something to add. */
Verdict input_verdict(Input *input)
{
    input_add_leak_kinds(input);
    profile_suppress(&input->file.profile, saved_leak_is_suppressed);

    Verdict verdict = verdict_find(&input->file.profile, input->graph);

    if (!input->graph && input->file.graph_data &&
        (verdict_wants_graph(&verdict) || input->file.profile.run.tracked)) {
        verdict_destroy(&verdict);
        verdict = verdict_find(&input->file.profile, input_graph(input));
    }
    return verdict;
}

/* The page has no use for these. */
static void add_frames(json_object *answer, const Verdict *verdict)
{
    for (size_t i = 0; i < array_size(verdict->findings); i++) {
        const Finding *finding = ARRAY_AT(Finding, verdict->findings, i);
        json_object *row = json_object_array_get_idx(json_object_object_get(answer, "findings"), i);

        json_set_stack(row, finding->line ? finding->headline : (View){0});
        json_set_clues(row, finding->clues);
    }
}

static const char *path_in_source_folder(SourceFrame *frame)
{
    const char *path = source_path_in_tree(frame);

    return path ? text_format("%s/%s", report_options.source_folder ?: ".", path) : NULL;
}

static VerdictStyle style_of_output(void)
{
    source_path_of = path_in_source_folder;
    return verdict_style_for(report_options.output_path ? -1 : 1);
}

static void print_one_run(Output *out, Input *input)
{
    const Profile *profile = &input->file.profile;
    Verdict verdict = input_verdict(input);
    g_autoptr(json_object) answer = json_object_new_object();

    if (report_options.as_json) {
        json_set_text(answer, "command", profile->run.command);
        json_set_verdict(answer, &verdict);
        add_frames(answer, &verdict);
        json_set_unused_suppressions(answer, 1U << LEAK_DEFINITE);
        json_print(out, answer);
    } else {
        verdict.style = style_of_output();
        summary_print(out, profile, &verdict, NULL);
    }
    verdict_destroy(&verdict);
}

static void print_runs_as_json(Output *out, const Diagnostics *diagnostics)
{
    g_autoptr(json_object) answer = json_object_new_object();

    add_texts(answer, "tests", diagnostics->commands);
    json_object *rows = json_add_array(answer, "findings");
    for (size_t i = 0; i < array_size(diagnostics->all); i++) {
        const Diagnostic *one = diagnostic_at(diagnostics, i);
        json_object *row = json_append_object(rows);

        json_set_text(row, "kind", one->is_leak ? finding_kind_names[FINDING_LOST] : one->rule);
        json_set_flag(row, "is_error", one->is_error);
        json_set_amount(row, one->resource, one->amount);
        json_set_text(row, "sentence", one->sentence);
        add_texts(row, "details", one->details);
        json_set_stack(row, one->allocation);
        json_set_clues(row, one->clues);
        json_object *tests = json_add_array(row, "tests");
        for (size_t run = 0; run < array_size(one->runs); run++)
            json_object_array_add(tests, json_text(diagnostic_command(diagnostics, one, run)));
    }
    json_set_share(json_add_object(answer, "suppressed"), diagnostics->suppressed);
    json_set_unused_suppressions(answer, 1U << LEAK_DEFINITE);
    json_print(out, answer);
}

static Finding as_finding(const Diagnostics *diagnostics, const Diagnostic *one)
{
    Finding finding = {.sentence = (char *)one->sentence,
                       .kind = one->is_error ? FINDING_LOST : FINDING_PILED_UP,
                       .place = one->place,
                       .details = one->details ? array_copy(one->details) : NEW_ARRAY(char *)};
    View view = one->is_leak ? view_outer(one->allocation) : (View){0};

    for (unsigned frames = 2; view_frame(view) && frames < report_options.leak_frames; frames++) {
        array_add(finding.details,
                  &(const char *){text_format("  called from %s", label_frame(view_frame(view)))});
        view = view_outer(view);
    }
    array_add(finding.details, &(const char *){diagnostic_runs_text(diagnostics, one)});
    return finding;
}

static void print_runs(Output *out, const Diagnostics *diagnostics)
{
    g_autoptr(Array) findings = NEW_ARRAY(Finding);
    g_auto(HashTable) failed = {0};

    for (size_t i = 0; i < array_size(diagnostics->all); i++) {
        const Diagnostic *one = diagnostic_at(diagnostics, i);
        Finding finding = as_finding(diagnostics, one);

        array_add(findings, &finding);
        for (size_t run = 0; one->is_error && run < array_size(one->runs); run++)
            HASH_NODE(HashNode, failed, *ARRAY_AT(unsigned, one->runs, run));
    }
    verdict_print(out, &(Verdict){.findings = findings, .style = style_of_output()});
    for (size_t i = 0; i < array_size(findings); i++)
        array_delete(ARRAY_AT(Finding, findings, i)->details);

    size_t errors = diagnostics_count_errors(diagnostics);
    size_t runs = diagnostics->commands->count;

    if (errors)
        print(out, "%zu error%s, in %u of %zu run%s.", errors, plural(errors), failed.count, runs,
              plural(runs));
    else
        print(out, "No error in %zu run%s.", runs, plural(runs));
    if (diagnostics->suppressed.blocks)
        print(out, " Lost and suppressed: %s.", text_share(diagnostics->suppressed));
    print(out, "\n");
}

int command_summary(Output *out, const Request *request)
{
    bool is_one_run = !request->input->parts && report_options.format == FORMAT_TEXT;
    Diagnostics diagnostics = {0};

    if (is_one_run)
        print_one_run(out, request->input);
    if (!is_one_run || options.error_status)
        diagnostics = diagnostics_of_verdicts(request->input, input_verdict);
    if (report_options.format != FORMAT_TEXT)
        diagnostics_write(out, &diagnostics);
    else if (!is_one_run)
        (report_options.as_json ? print_runs_as_json : print_runs)(out, &diagnostics);
    suppressions_report_unused(1U << LEAK_DEFINITE);
    return diagnostics_count_errors(&diagnostics) ? options.error_status : 0;
}
