#include "report/commands/leaks.h"

#include "core/answers/chain_text.h"
#include "core/answers/loss_stacks.h"
#include "core/answers/suppressing.h"
#include "core/answers/suppression_files.h"
#include "core/blame/labels.h"
#include "report/commands/commands.h"
#include "report/commands/graph_json.h"
#include "report/symbols/object_symbols.h"

/* Static, since a LossBook's functions take no data of ours. */
static struct {
    json_object *records; /* With --json. */
    unsigned errors;
} answer;

static uintptr_t number_of_stack(ContextId site)
{
    static HashTable known;

    return loss_stack_number(&known, site, (Addr)allocator_of(site), report_options.leak_frames);
}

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

static const char *symbol_of_caller(const Call *call)
{
    const Range *symbol =
        call->object ? object_symbols_function(call->object, call->address) : NULL;

    return symbol ? text_intern(symbol_name(symbol)) : NULL;
}

static bool report_loss(const LossReport *report, bool prints, bool is_error)
{
    View view = loss_stack_view(report->record->context, report_options.leak_frames);

    if (record_is_suppressed(report->record, report_options.leak_frames, symbol_of_caller))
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

/* A large graph is read only if it may have a cycle, a clue or an explanation to show. */
static const Graph *graph_if_needed(Input *input)
{
    const Profile *profile = &input->file.profile;

    return input->file.graph_data &&
                   (array_size(profile->lost_through) || profile->run.tracked ||
                    array_size(profile->measures[MEASURE_FIRST_KIND + LEAK_POSSIBLE]))
               ? input_graph(input)
               : NULL;
}

unsigned leaks_check(Output *out, Input *input, LeakCheck check)
{
    LossBook book = {.number_of_stack = number_of_stack,
                     .report = report_loss,
                     .suggests_tracking = !input->file.profile.run.tracked};
    g_autoptr(json_object) object = report_options.as_json ? json_object_new_object() : NULL;

    if (report_options.measure != NOT_GIVEN)
        fail("leaks takes no --measure; --show-leak-kinds chooses what it lists");
    input_measure(input, MEASURE_LEAKED);
    if (all_suppressions && input->file.chains)
        print(platform_log(),
              "leakwalk-report: %s is from an earlier leakwalk, which did not save which allocator "
              "was called. The first frame of a suppression is taken to fit.\n",
              text_escaped(input->name, ""));
    const Graph *graph = graph_if_needed(input);
    answer.records = object ? json_add_array(object, "records") : NULL;
    check.prints_cycles &= graph && !object;
    check.prints_summary &= !object;
    check.saved = &input->file.profile;
    leak_check(out, &book, graph, check);
    if (object) {
        json_set_cycles(object, graph ? loss_cycles(&book, graph) : NULL);
        set_totals(object, &book);
        json_print(out, object);
    }
    return answer.errors;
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

    return leaks_check(out, request->input, check) ? EXIT_FOUND : 0;
}
