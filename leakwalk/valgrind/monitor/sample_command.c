/* The one command that shows what blocks hold. Their contents are printed, and stored nowhere. */
#include "core/answers/choices.h"
#include "core/answers/why.h"
#include "core/blame/ranking.h"
#include "record/process/memory.h"
#include "record/run/walk.h"
#include "valgrind/monitor/commands.h"
#include "valgrind/monitor/monitor.h"

static void print_contents(Output *out, Addr start, size_t size)
{
    enum { ROW = 16, MOST_BYTES = 4 * ROW };
    uint8_t bytes[MOST_BYTES];

    size = MIN(size, MOST_BYTES);
    if (!memory_read(start, bytes, size)) {
        print(out, "  (it cannot be read)\n");
        return;
    }
    for (size_t row = 0; row < size; row += ROW) {
        char digits[3 * ROW + 1] = "";
        char characters[ROW + 1] = "";

        for (size_t i = 0; i < ROW && row + i < size; i++) {
            uint8_t byte = bytes[row + i];

            VG_(sprintf)(digits + 3 * i, "%02x ", (unsigned)byte);
            characters[i] = (char)(byte >= ' ' && byte < 0x7f ? byte : '.');
        }
        print(out, "  %-48s %s\n", digits, characters);
    }
}

/* A few of the function's blocks, evenly spread. */
static void print_samples(const Graph *graph, void *function)
{
    enum { MOST_SAMPLES = 5 };
    Output *out = &debugger_output;
    const Array *chosen = choose_function(graph, function, 0);
    size_t samples = MIN(array_size(chosen), MOST_SAMPLES);

    if (!samples)
        why_print_nothing(out, &(Question){ABOUT_FUNCTION, .function = function});
    for (size_t i = 0; i < samples; i++) {
        NodeId block = *ARRAY_AT(NodeId, chosen, array_size(chosen) / samples * i);

        print(out, "%s B at 0x%lX from %s\n", text_number((Long)graph_size(graph, block)),
              graph->blocks[block].start, ranking_label(graph_context(graph, block)));
        print_contents(out, graph->blocks[block].start, graph_size(graph, block));
    }
}

void command_sample(HChar *arguments)
{
    if (*arguments)
        walk_heap(&debugger_output, walk_options_for_blocks(), print_samples, arguments);
    else
        monitor_error("name a function, as in 'sample read_config'");
}
