#include "record/questions/live.h"

#include "core/answers/listing.h"
#include "core/blame/rule_options.h"
#include "core/options/options.h"
#include "core/questions/commands.h"
#include "core/questions/figures.h"
#include "core/questions/leak_words.h"
#include "record/heap/heap.h"
#include "record/heap/marks.h"
#include "record/heap/recording.h"
#include "record/heap/uncounting.h"
#include "record/questions/block_answers.h"
#include "record/questions/file_answers.h"
#include "record/run/closing_summary.h"
#include "record/run/leak_checks.h"
#include "record/run/state.h"
#include "record/track/use/use_recorder.h"

typedef struct {
    Inquiry inquiry;
    Profile profile; /* Once it has been asked for. */
} LiveInquiry;

/* Scripts poll, so this leaves out the probes, which are slow, but for the one that is given. */
static Profile polled_profile(Resident (*read_resident)(ULong *rest))
{
    MemoryProbes probes = recording.probes;

    recording.probes = (MemoryProbes){.read_resident = read_resident};

    Profile profile = recording_shown_profile(PART_SUMMARY);

    recording.probes = probes;
    return profile;
}

static const Profile *present_profile(Inquiry *inquiry, bool with_use)
{
    Profile *profile = &((LiveInquiry *)inquiry)->profile;

    if (!profile->marks)
        *profile = polled_profile(NULL);
    if (with_use && !profile->use.groups)
        profile->use = use_recorder_profile();
    return profile;
}

static void walk(Inquiry *inquiry, bool needs_pointers, GraphAnswer answer, void *data)
{
    ScanOptions scan = needs_pointers ? walk_options() : walk_options_for_blocks();

    if (walk_heap(inquiry->out, scan, answer, data))
        inquiry->has_failed = true;
}

static Array *growth_since(Inquiry *inquiry, const MarkNote *mark)
{
    Profile growth = {.measures[MEASURE_LIVE] = mark_growth(mark_find(mark->name))};

    (void)inquiry;
    recording_apply_ignoring(&growth);
    return growth.measures[MEASURE_LIVE];
}

typedef struct {
    Output *out;
    Profile profile;
} Summary;

static void print_verdict(const Graph *graph, void *data)
{
    Summary *summary = data;
    Verdict verdict = live_verdict(&summary->profile, graph);

    verdict_print(summary->out, &verdict);
    verdict_destroy(&verdict);
}

static void answer_summary(Inquiry *inquiry)
{
    if (!inquiry_ends(inquiry))
        return;
    Summary summary = {inquiry->out, recording_shown_profile(PART_SUMMARY)};

    if (!recording.run.sample_bytes)
        summary.profile.walk.failure =
            walk_heap(inquiry->out, walk_options(), print_verdict, &summary);
    if (recording.run.sample_bytes || summary.profile.walk.failure)
        print_verdict(NULL, &summary);
    profile_destroy(&summary.profile);
}

static void answer_mark(Inquiry *inquiry)
{
    const char *name = inquiry_word(inquiry) ?: "default";

    if (!inquiry_ends(inquiry))
        return;
    if (mark_set(name))
        print(inquiry->out, "Marked '%s' at %s B.\n", text_escaped(name, ""),
              text_number((Long)heap_ledger.live.heap));
    else
        inquiry_fail(inquiry, "there are %d marks already; reuse one of their names", MOST_MARKS);
}

static const char *plus_for(Long change)
{
    return change < 0 ? "" : "+";
}

/* Nothing if no line has more of it. */
static void list_other_growth(Output *out, const Mark *mark, ListStyle style)
{
    Array *growth = mark_growth_of(mark, style.resource);
    Share net = usage_total(growth);
    Buffer lines = buffer_start();

    if (list_sites(&lines.out, growth, style))
        print(out, "Beside the heap: %s%s %s.\n%s", plus_for(net.bytes),
              text_amount(style.resource, net), resource_names[style.resource].state,
              buffer_text(&lines));
    buffer_destroy(&lines);
    array_delete(growth);
}

static void answer_growth(Inquiry *inquiry)
{
    enum { LINES_SHOWN = 10 };
    ListStyle style = {.callers = inquiry->respondent->callers, .as_growth = true};
    Output *out = inquiry->out;
    MarkNote mark;

    if (!inquiry_mark_and_rows(inquiry, LINES_SHOWN, &mark, &style.most))
        return;
    Array *growth = growth_since(inquiry, &mark);
    Share net = usage_total(growth);

    print(out, "Since mark '%s': %s%s B in %s%s blocks.\n", text_escaped(mark.name, ""),
          plus_for(net.bytes), text_number(net.bytes), plus_for(net.blocks),
          text_number(net.blocks));
    if (list_sites(out, growth, style) == 0)
        print(out, "No line holds more of the heap than it did then.\n");
    array_delete(growth);
    for (style.resource = RESOURCE_FIRST_OTHER; style.resource < RESOURCES; style.resource++)
        list_other_growth(out, mark_find(mark.name), style);
}

static void answer_figures(Inquiry *inquiry)
{
    if (!inquiry_ends(inquiry))
        return;
    Profile profile = polled_profile(recording.probes.read_resident);
    const MarkNote *mark = profile_find_mark(&profile, NULL);
    Array *growth = mark ? growth_since(inquiry, mark) : NULL;

    figures_print(inquiry->out, &profile, growth);
    array_delete(growth);
    profile_destroy(&profile);
}

typedef struct {
    Inquiry *inquiry;
    LeakWords words;
} LeakQuestion;

static void check_graph(const Graph *graph, void *data)
{
    const LeakQuestion *asked = data;

    leak_checks_run(asked->inquiry->out, graph, asked->words.check);
    if (asked->words.wants_tree)
        answer_with_leak_tree(asked->inquiry, graph->arena);
}

static void answer_leak_check(Inquiry *inquiry)
{
    LeakQuestion asked = {.inquiry = inquiry};
    LeakWords *words = &asked.words;

    if (!leak_words_read(inquiry, words))
        return;
    words->check.prints_cycles &= !run_state.recorder->reports_in_xml;
    if (leak_checks_walk(inquiry->out, words->check,
                         words->has_heuristics ? words->heuristics : options.heuristics,
                         check_graph, &asked))
        inquiry->has_failed = true;
}

static void answer_rule(Inquiry *inquiry)
{
    bool can_ignore = !recording.run.counts_pages;
    const char *problem = *inquiry->rest ? rule_change(inquiry->rest, can_ignore) : NULL;

    if (problem) {
        inquiry_fail(inquiry, "%s", problem);
        return;
    }
    if (rules_exist(RULE_IGNORE_FN) && can_ignore && !recording.run.is_native)
        heap_uncount(view_is_ignored);
    rule_list_all(inquiry->out);
    if (view_options.skips_wrappers && !heap_state.on_probe)
        print(inquiry->out,
              "This run does not watch calls for wrappers, so it finds few of them.\n");
}

static const Command live_commands[] = {
    {"snapshot", .answer = answer_snapshot},
    {"detailed_snapshot", .answer = answer_detailed_snapshot},
    {"all_snapshots", .answer = answer_all_snapshots},
    {"xtmemory", .answer = answer_xtmemory},
    {"profile", .answer = answer_profile},
    {"summary", .answer = answer_summary},
    {"figures", .answer = answer_figures},
    {"mark", .answer = answer_mark},
    {"growth", .answer = answer_growth},
    {"block", .answer = answer_block},
    {"leak_check", .answer = answer_leak_check},
    {"sample", .answer = answer_sample},
    {"rule", .answer = answer_rule},
    {0},
};

bool live_answer(const char *line, Output *out, const Command *own)
{
    Respondent process = {.profile = present_profile,
                          .walk = walk,
                          .growth_since = growth_since,
                          .commands = live_commands,
                          .overrides = own,
                          .why_withheld = "it needs a run under Valgrind",
                          .callers = options.leak_frames - 1};
    LiveInquiry live = {.inquiry = {&process, .out = out}};
    bool has_succeeded = commands_answer(&live.inquiry, line);

    profile_destroy(&live.profile);
    return has_succeeded;
}
