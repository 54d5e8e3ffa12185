/* Asks a file one of the monitor's questions, and gives the answer that the live process would. */
#include "core/questions/answers.h"
#include "core/questions/commands.h"
#include "core/questions/leak_words.h"
#include "report/commands/leaks.h"
#include "report/commands/verdict_json.h"
#include "report/commands/words.h"

#define NO_GROWTH "a file does not have the amounts at its marks; compare two with diff"
#define USE_MASSIF "use 'leakwalk-report massif'"

static void answer_summary(Inquiry *inquiry)
{
    inquiry_ends(inquiry);
    Verdict verdict = input_verdict(words_input(inquiry));

    verdict_print(inquiry->out, &verdict);
    verdict_destroy(&verdict);
}

static void answer_block(Inquiry *inquiry)
{
    Addr address;

    inquiry_address(inquiry, &address);
    const Graph *graph = input_graph(words_input(inquiry));
    NodeId block = graph_block_at(graph, address);

    block_print(inquiry->out, address,
                block == NO_NODE
                    ? NULL
                    : &(FoundBlock){graph->blocks[block].start, graph_size(graph, block),
                                    .context = graph_context(graph, block)});
}

static void answer_leak_check(Inquiry *inquiry)
{
    LeakWords words;

    leak_words_read(inquiry, &words);
    if (words.has_heuristics)
        fail("a file's leak kinds are fixed; give the run --leak-check-heuristics");
    if (words.wants_tree)
        fail("'xtleak' is not available: use 'leakwalk-report callgrind'");
    leaks_check(inquiry->out, words_input(inquiry), words.check);
}

static Array *refuse_growth(Inquiry *inquiry, const MarkNote *mark)
{
    (void)inquiry, (void)mark;
    fail("'why growth' is not available: " NO_GROWTH ", or with why --since");
}

static const Command file_commands[] = {
    {"summary", .answer = answer_summary},
    {"block", .answer = answer_block},
    {"leak_check", .answer = answer_leak_check},
    {"growth", .why_withheld = NO_GROWTH},
    {"why growth", .why_withheld = NO_GROWTH},
    {"snapshot", .why_withheld = USE_MASSIF},
    {"detailed_snapshot", .why_withheld = USE_MASSIF},
    {"all_snapshots", .why_withheld = USE_MASSIF},
    {"xtmemory", .why_withheld = "use 'leakwalk-report callgrind'"},
    {"sample", .why_withheld = "a file does not have the contents of blocks"},
    {"rule", .why_withheld = "give rules as options, such as --alloc-fn"},
    {0},
};

int command_ask(Output *out, const Request *request)
{
    g_auto(FileInquiry) asked;
    Inquiry *inquiry = words_start(&asked, request, out);

    /* The question may be quoted whole, and has the monitor's defaults. */
    inquiry->separators = NULL;
    asked.file.rows = report_options.most_lines == NOT_GIVEN ? 0 : options_most_lines();
    asked.file.callers = report_options.callers ?: (int)report_options.leak_frames - 1;
    asked.file.growth_since = refuse_growth;
    asked.file.commands = file_commands;
    asked.file.why_withheld = "it needs the running process";
    commands_answer(inquiry, g_strdelimit(asked.line, "\n", ' '));
    return 0;
}
