#include "native/inspect/contents.h"

#include "core/blame/ranking.h"
#include "native/observer/walking/memory.h"

enum { SHOWN_BLOCKS = 3, SHOWN_BYTES = 48, BYTES_A_LINE = 16 };

static void print_line(Output *out, const uint8_t *bytes, size_t count)
{
    print(out, "   ");
    for (size_t i = 0; i < BYTES_A_LINE; i++)
        print(out, " %2s", i < count ? text_brief("%02x", bytes[i]) : "");
    print(out, "  ");
    for (size_t i = 0; i < count; i++)
        print(out, "%c", bytes[i] >= ' ' && bytes[i] <= '~' ? bytes[i] : '.');
    print(out, "\n");
}

static void print_block(Output *out, Addr start, size_t size)
{
    uint8_t bytes[SHOWN_BYTES];
    size_t count = MIN(size, sizeof bytes);

    print(out, "  %s B at 0x%lX\n", text_number((Long)size), start);
    if (!memory_read_bytes(NULL, start, bytes, count))
        return;
    for (size_t at = 0; at < count; at += BYTES_A_LINE)
        print_line(out, bytes + at, MIN(count - at, BYTES_A_LINE));
}

void contents_print(Output *out, const Graph *graph, const Array *usage, unsigned groups)
{
    Array *ranks = groups ? ranking_of(usage) : NULL;

    for (size_t i = 0; i < MIN(groups, array_size(ranks)); i++) {
        const Rank *rank = array_at(ranks, i);
        Long stride = (rank->largest.blocks + SHOWN_BLOCKS - 1) / SHOWN_BLOCKS;
        Long seen = 0;

        print(out, "\nSome of the %s:\n", rank->label);
        for (NodeId block = 0; block < graph->block_count; block++) {
            if (graph_context(graph, block) == rank->largest.context &&
                seen++ % stride == stride / 2)
                print_block(out, graph->blocks[block].start, graph_size(graph, block));
        }
    }
    array_delete(ranks);
}
