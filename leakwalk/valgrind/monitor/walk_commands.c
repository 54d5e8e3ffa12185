/* The monitor commands that walk the heap. */
#include "core/answers/inspection.h"
#include "core/answers/retainers.h"
#include "core/answers/why.h"
#include "record/run/walk.h"
#include "valgrind/monitor/commands.h"
#include "valgrind/monitor/monitor.h"

enum { LINES_EXPLAINED = 5, ROWS_SHOWN = 10, PICKS = 20 };

static void ask(WalkWork answer, void *question)
{
    walk_heap(&debugger_output, walk_options(), answer, question);
}

static void answer_why(const Graph *graph, void *question)
{
    why_print(&debugger_output, graph, question);
}

static void why_top(HChar *arguments)
{
    Question question = {ABOUT_LINES, .count = LINES_EXPLAINED};

    if (monitor_count(monitor_word(&arguments), &question.count) && monitor_no_more(arguments))
        ask(answer_why, &question);
}

static void why_growth(HChar *arguments)
{
    UInt most = LINES_EXPLAINED;
    const Mark *mark = monitor_mark_and_count(arguments, &most);

    if (!mark)
        return;
    Array *growth = mark_growth(mark);
    ask(answer_why, &(Question){ABOUT_LINES, most, growth, .since = mark->epoch});
    array_delete(growth);
}

static void why_picks(HChar *arguments)
{
    static UInt next_seed = 1;
    UInt count = PICKS;
    ULong seed = next_seed++;

    if (!monitor_count(monitor_word(&arguments), &count))
        return;
    const HChar *word = monitor_word(&arguments);
    if (word && !text_to_number(word, ~0U, &seed))
        monitor_error("a seed is a number from 0 to %u", ~0U);
    else if (monitor_no_more(arguments))
        ask(answer_why, &(Question){ABOUT_PICKS, count, .seed = seed});
}

static Bool starts_with_word(HChar **arguments, const HChar *word)
{
    Bool found =
        VG_(strcspn)(*arguments, " \t") == VG_(strlen)(word) && text_starts_with(*arguments, word);

    return found && monitor_word(arguments);
}

void command_why(HChar *arguments)
{
    Addr address;

    if (!*arguments || starts_with_word(&arguments, "top"))
        why_top(arguments);
    else if (starts_with_word(&arguments, "growth"))
        why_growth(arguments);
    else if (starts_with_word(&arguments, "random"))
        why_picks(arguments);
    else if (!is_digit(*arguments))
        ask(answer_why, &(Question){ABOUT_FUNCTION, .function = arguments});
    else if (monitor_address(arguments, &address))
        ask(answer_why, &(Question){ABOUT_ADDRESS, .address = address});
}

static void answer_pointers(const Graph *graph, void *address)
{
    referrers_print(&debugger_output, graph, *(const Addr *)address);
}

void command_who_points_at(HChar *arguments)
{
    Addr address;

    if (monitor_address(monitor_word(&arguments), &address) && monitor_no_more(arguments))
        ask(answer_pointers, &address);
}

static void answer_retainers(const Graph *graph, void *most)
{
    Retention retention = retention_compute(graph);
    Retainers retainers = retainers_find(graph, &retention, *(const UInt *)most);

    retainers_print(&debugger_output, graph, &retainers);
}

void command_retainers(HChar *arguments)
{
    UInt most = ROWS_SHOWN;

    if (monitor_count(monitor_word(&arguments), &most) && monitor_no_more(arguments))
        ask(answer_retainers, &most);
}

static void answer_types(const Graph *graph, void *most)
{
    types_print(&debugger_output, graph, *(const UInt *)most);
}

void command_types(HChar *arguments)
{
    UInt most = ROWS_SHOWN;

    if (monitor_count(monitor_word(&arguments), &most) && monitor_no_more(arguments))
        walk_heap(&debugger_output, walk_options_for_blocks(), answer_types, &most);
}
