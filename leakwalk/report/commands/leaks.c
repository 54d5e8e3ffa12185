#include "report/commands/leaks.h"

#include "core/answers/chain_text.h"
#include "core/answers/loss_stacks.h"
#include "core/answers/suppressing.h"
#include "core/answers/suppression_files.h"
#include "core/blame/labels.h"
#include "core/options/command_line.h"
#include "report/commands/commands.h"
#include "report/commands/graph_json.h"
#include "report/diagnostics/formats.h"
#include "report/diagnostics/gathering.h"
#include "report/profiles/saved_leaks.h"

/* Static, since a LossBook's functions take no data of ours. */
static struct {
    json_object *records; /* With --json. */
    Array *entries;       /* Of const char *, with --gen-suppressions. */
    unsigned errors;
} answer;

static void set_loss(json_object *object, Loss loss)
{
    json_set_share(object, (Share){0, loss.bytes, loss.blocks});
}

static void add_record_to_json(const LossRecord *record, View view, bool is_error)
{
    json_object *row = json_append_object(answer.records);

    json_set_text(row, "kind", leak_kinds[record->kind].name);
    set_loss(row, record->now);
    json_set_number(row, "indirect_bytes", record->now.indirect_bytes);
    json_set_flag(row, "is_error", is_error);
    json_set_text(row, "allocator", allocator_of(record->context));
    json_set_stack(row, view);
    json_set_clues(row, record->clues);
}

static bool report_loss(const LossReport *report, bool prints, bool is_error)
{
    View view = loss_stack_view(report->record->context, report_options.leak_frames);

    if (saved_leak_is_suppressed(report->record))
        return true;
    answer.errors += is_error;
    if (prints && answer.records) {
        add_record_to_json(report->record, view, is_error);
    } else if (prints) {
        loss_print_record(report->out, report, report_options.leak_frames);
        print(report->out, "\n");
    }
    return false;
}

static void set_totals(json_object *object, const LossBook *book)
{
    json_object *totals = json_add_object(object, "totals");

    for (unsigned kind = MEMCHECK_KINDS; kind-- > 0;)
        set_loss(json_add_object(totals, leak_kinds[kind].name), book->totals[kind]);
    set_loss(json_add_object(totals, "suppressed"), book->suppressed);
    json_set_number(object, "errors", answer.errors);
}

unsigned leaks_check(Output *out, Input *input, LeakCheck check)
{
    LossBook book = saved_leaks_book(report_loss, false);
    g_autoptr(json_object) object = report_options.as_json ? json_object_new_object() : NULL;

    book.suggests_tracking = !input->file.profile.run.tracked;
    input_measure(input, MEASURE_LEAKED);
    if (all_suppressions && input->file.chains)
        print(platform_log(),
              "leakwalk-report: %s is from an earlier leakwalk, which did not save which allocator "
              "was called. The first frame of a suppression is taken to fit.\n",
              text_escaped(input->name, ""));
    const Graph *graph = saved_leaks_graph(input);
    answer.records = object ? json_add_array(object, "records") : NULL;
    check.prints_cycles &= graph && !object;
    check.prints_summary &= !object;
    check.saved = &input->file.profile;
    leak_check(out, &book, graph, check);
    if (object) {
        json_set_cycles(object, graph ? loss_cycles(&book, graph) : NULL);
        set_totals(object, &book);
        json_set_unused_suppressions(object, ~0U);
        json_print(out, object);
    }
    return answer.errors;
}

static bool add_entry(const LossReport *report, bool is_shown, bool is_error)
{
    bool is_suppressed = saved_leak_is_suppressed(report->record);

    if (!is_suppressed && (is_shown || is_error))
        array_add(answer.entries, &(const char *){saved_leak_suppression(report->record)});
    return is_suppressed;
}

static int by_text(const void *first, const void *second)
{
    return strcmp(*(const char *const *)first, *(const char *const *)second);
}

/* Sorted, so that a new baseline differs from the last only where the leaks do. */
static void write_baseline(Output *out, Input *input, LeakCheck check)
{
    LossBook book = saved_leaks_book(add_entry, true);
    const char *last = NULL;

    answer.entries = NEW_ARRAY(const char *);
    input_measure(input, MEASURE_LEAKED);
    check.prints_cycles = check.prints_summary = false;
    check.saved = &input->file.profile;
    leak_check(out, &book, NULL, check);
    array_sort(answer.entries, by_text);
    for (size_t i = 0; i < array_size(answer.entries); i++) {
        const char *entry = *ARRAY_AT(const char *, answer.entries, i);

        if (entry != last)
            print(out, "%s", entry);
        last = entry;
    }
}

static size_t write_diagnostics(Output *out, Input *input)
{
    Diagnostics diagnostics = diagnostics_of_leaks(input);

    diagnostics_write(out, &diagnostics);
    return diagnostics_count_errors(&diagnostics);
}

int command_leaks(Output *out, const Request *request)
{
    LeakCheck check = {.is_full = true,
                       .shown_kinds = report_options.shown_leak_kinds,
                       .error_kinds = report_options.error_leak_kinds,
                       .most_records = report_options.most_lines,
                       .prints_records = true,
                       .prints_cycles = true,
                       .prints_summary = true};
    size_t errors = 0;

    if (report_options.measure != NOT_GIVEN)
        fail("leaks takes no --measure; --show-leak-kinds chooses what it lists");
    if (options.generates_suppressions)
        write_baseline(out, request->input, check);
    else if (report_options.format != FORMAT_TEXT)
        errors = write_diagnostics(out, request->input);
    else
        errors = leaks_check(out, request->input, check);
    suppressions_report_unused(~0U);
    return !errors ? 0 : option_was_given("--error-exitcode") ? options.error_status : EXIT_FOUND;
}
