#include "record/questions/block_answers.h"

#include "core/answers/choices.h"
#include "core/base/text.h"
#include "core/blame/ranking.h"
#include "core/questions/answers.h"
#include "record/heap/heap.h"
#include "record/run/state.h"

typedef struct {
    Output *out;
    Addr address;
} BlockQuestion;

static void describe_block(const Graph *unused, void *data)
{
    const BlockQuestion *asked = data;
    Process *process = run_state.recorder->process;
    Block block;

    (void)unused;
    if (!process->block_holding(process, asked->address, &block)) {
        block_print(asked->out, asked->address, NULL);
        return;
    }
    FoundBlock facts = {block.start, block.size,
                        .context = block.owner.site ? site_by_id(block.owner.site)->context
                                                    : CONTEXT_UNKNOWN};

    if (block.owner.thread < thread_records.count)
        facts.thread = &thread_by_id(block.owner.thread)->serial;
    block_print(asked->out, asked->address, &facts);
}

void answer_block(Inquiry *inquiry)
{
    BlockQuestion asked = {.out = inquiry->out};

    if (!inquiry_address(inquiry, &asked.address))
        return;
    if (run_state.recorder->knows_blocks_between_walks)
        describe_block(NULL, &asked);
    else
        inquiry->respondent->walk(inquiry, false, describe_block, &asked);
}

static void print_contents(Output *out, Addr start, size_t size)
{
    enum { ROW = 16, MOST_BYTES = 4 * ROW };
    Process *process = run_state.recorder->process;
    uint8_t bytes[MOST_BYTES];

    size = MIN(size, MOST_BYTES);
    if (!process->read(process, start, bytes, size)) {
        print(out, "  (it cannot be read)\n");
        return;
    }
    for (size_t row = 0; row < size; row += ROW) {
        char characters[ROW + 1] = "";

        print(out, "  ");
        for (size_t i = 0; i < ROW; i++) {
            if (row + i >= size) {
                print(out, "   ");
                continue;
            }
            uint8_t byte = bytes[row + i];

            print(out, "%02x ", (unsigned)byte);
            characters[i] = (char)(byte >= ' ' && byte < 0x7f ? byte : '.');
        }
        print(out, " %s\n", characters);
    }
}

/* A few of the function's blocks, evenly spread. */
static void print_samples(const Graph *graph, void *data)
{
    enum { MOST_SAMPLES = 5 };
    const Inquiry *inquiry = data;
    Output *out = inquiry->out;
    const Array *chosen = choose_function(graph, inquiry->rest, 0);
    size_t samples = MIN(array_size(chosen), MOST_SAMPLES);

    if (!samples)
        why_print_nothing(out, &(Question){ABOUT_FUNCTION, .function = inquiry->rest});
    for (size_t i = 0; i < samples; i++) {
        NodeId block = *ARRAY_AT(NodeId, chosen, array_size(chosen) / samples * i);

        print(out, "%s B at 0x%lX from %s\n", text_number((Long)graph_size(graph, block)),
              graph->blocks[block].start, ranking_label(graph_context(graph, block)));
        print_contents(out, graph->blocks[block].start, graph_size(graph, block));
    }
}

void answer_sample(Inquiry *inquiry)
{
    if (*inquiry->rest)
        inquiry->respondent->walk(inquiry, false, print_samples, inquiry);
    else
        inquiry_fail(inquiry, "name a function, as in 'sample read_config'");
}
