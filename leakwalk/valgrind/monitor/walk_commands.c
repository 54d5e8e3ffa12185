/* The monitor commands that walk the heap. */
#include "core/answers/inspection.h"
#include "core/answers/retainers.h"
#include "core/answers/why.h"
#include "record/heap/heap.h"
#include "record/ledger/usage.h"
#include "valgrind/monitor/commands.h"
#include "valgrind/monitor/monitor.h"
#include "valgrind/walks/walk.h"

enum { LINES_EXPLAINED = 5, ROWS_SHOWN = 10, PICKS = 20 };

static void ask(WalkWork answer, void *question)
{
    walk_heap(&debugger_output, walk_options(), answer, question);
}

static void answer_address(const Graph *graph, void *address)
{
    why_address(&debugger_output, graph, *(const Addr *)address);
}

static void answer_function(const Graph *graph, void *pattern)
{
    why_function(&debugger_output, graph, pattern);
}

typedef struct {
    Array *usage;
    UInt most;
    const HChar *if_none;
    Epoch since;
} Lines;

static void answer_lines(const Graph *graph, void *data)
{
    const Lines *lines = data;

    if (why_lines(&debugger_output, graph, lines->usage, lines->most, lines->since) == 0)
        VG_(gdb_printf)("%s\n", lines->if_none);
}

/* Deletes the usage. */
static void ask_about_lines(Lines lines)
{
    ask(answer_lines, &lines);
    array_delete(lines.usage);
}

static void why_top(HChar *arguments)
{
    UInt most = LINES_EXPLAINED;

    if (monitor_count(monitor_word(&arguments), &most) && monitor_no_more(arguments))
        ask_about_lines(
            (Lines){usage_measure(&heap_ledger, MEASURE_LIVE), most, "Nothing is live.", 0});
}

static void why_growth(HChar *arguments)
{
    UInt most = LINES_EXPLAINED;
    const Mark *mark = monitor_mark_and_count(arguments, &most);

    if (mark)
        ask_about_lines((Lines){mark_growth(mark), most,
                                "No line holds more than it did at the mark.", mark->epoch});
}

typedef struct {
    UInt count;
    ULong seed;
} Picks;

static void answer_picks(const Graph *graph, void *data)
{
    const Picks *picks = data;

    why_random(&debugger_output, graph, picks->count, picks->seed);
}

static void why_picks(HChar *arguments)
{
    static UInt next_seed = 1;
    Picks picks = {PICKS, next_seed++};

    if (!monitor_count(monitor_word(&arguments), &picks.count))
        return;
    const HChar *word = monitor_word(&arguments);
    if (word && !text_to_number(word, ~0U, &picks.seed))
        monitor_error("a seed is a number from 0 to %u", ~0U);
    else if (monitor_no_more(arguments))
        ask(answer_picks, &picks);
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
        ask(answer_function, arguments);
    else if (monitor_address(arguments, &address))
        ask(answer_address, &address);
}

static void answer_pointers(const Graph *graph, void *address)
{
    inspect_pointers_to(&debugger_output, graph, *(const Addr *)address);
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

    retainers_print(&debugger_output, graph, &retention, *(const UInt *)most);
}

void command_retainers(HChar *arguments)
{
    UInt most = ROWS_SHOWN;

    if (monitor_count(monitor_word(&arguments), &most) && monitor_no_more(arguments))
        ask(answer_retainers, &most);
}

static void answer_types(const Graph *graph, void *most)
{
    inspect_types(&debugger_output, graph, *(const UInt *)most);
}

void command_types(HChar *arguments)
{
    UInt most = ROWS_SHOWN;

    if (monitor_count(monitor_word(&arguments), &most) && monitor_no_more(arguments))
        walk_heap(&debugger_output, walk_options_for_blocks(), answer_types, &most);
}
