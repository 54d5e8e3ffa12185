#include "output/inspection.h"

#include "blame/ranking.h"
#include "output/node_labels.h"
#include "walk/classes.h"

static void print_pointer(Printer print, const Graph *graph, NodeId from, Pointer pointer,
                          Addr start)
{
    const HChar *inside =
        pointer.value == start ? "" : text_format(" (to +%lu)", pointer.value - start);

    if (graph_root(graph, from))
        print("  %s%s\n", label_root(graph_root(graph, from), pointer.address), inside);
    else
        print("  +%lu in %s%s\n", pointer.address - graph->blocks.at[from].start,
              label_node(graph, from), inside);
}

static ULong edges_between(const Graph *graph, NodeId from, NodeId to)
{
    ULong count = 0;

    for (UInt i = graph->first_edge[from]; i < graph->first_edge[from + 1]; i++)
        count += EDGE_TARGET(graph_edge(graph, i)) == to;
    return count;
}

void inspect_pointers_to(Printer print, const Graph *graph, NodeId block)
{
    enum { MOST_SHOWN = 100 };
    ULong found = 0;

    print("Pointers to %s:\n", label_node(graph, block));
    for (NodeId from = graph->node_count; from-- > 0;) { /* Roots first. */
        ULong count = edges_between(graph, from, block);

        if (count && found < MOST_SHOWN) {
            XArray *pointers = graph_pointers_between(graph, from, block);

            for (Word i = 0; i < array_size(pointers) && found + i < MOST_SHOWN; i++)
                print_pointer(print, graph, from, *ARRAY_AT(Pointer, pointers, i),
                              graph->blocks.at[block].start);
            VG_(deleteXA)(pointers);
        }
        found += count;
    }
    if (found > MOST_SHOWN)
        print("  and %'llu more\n", found - MOST_SHOWN);
    if (!found)
        print("  none, in any root or live block\n");
}

void inspect_types(Printer print, const Blocks *blocks, UInt most)
{
    Ranking ranking = ranking_start();

    for (NodeId node = 0; node < blocks->count; node++) {
        SizeT size = block_size(&blocks->at[node]);
        const HChar *class = class_of_block(blocks->at[node].start, size);

        if (class)
            ranking_add(&ranking, class, (Share){.bytes = (Long)size, .blocks = 1});
    }
    XArray *ranks = ranking_finish(&ranking);
    for (UInt i = 0; i < MIN(most, (UInt)array_size(ranks)); i++) {
        const Rank *rank = ARRAY_AT(Rank, ranks, i);

        print("%'14lld B in %'lld block%s of class %s\n", rank->bytes, rank->blocks,
              plural(rank->blocks), rank->label);
    }
    if (!array_size(ranks))
        print("No live block starts with a C++ object that has virtual functions and RTTI.\n");
    VG_(deleteXA)(ranks);
}

static void print_contents(Printer print, Addr start, SizeT size)
{
    enum { ROW = 16, MOST_BYTES = 4 * ROW };
    UChar bytes[MOST_BYTES];

    size = MIN(size, MOST_BYTES);
    if (!memory_read(start, bytes, size)) {
        print("  (it cannot be read)\n");
        return;
    }
    for (SizeT row = 0; row < size; row += ROW) {
        HChar digits[3 * ROW + 1] = "";
        HChar characters[ROW + 1] = "";

        for (SizeT i = 0; i < ROW && row + i < size; i++) {
            UChar byte = bytes[row + i];

            VG_(sprintf)(digits + 3 * i, "%02x ", (UInt)byte);
            characters[i] = (HChar)(byte >= ' ' && byte < 0x7f ? byte : '.');
        }
        print("  %-48s %s\n", digits, characters);
    }
}

void inspect_samples(Printer print, const Blocks *blocks, const XArray *chosen)
{
    enum { MOST_SAMPLES = 5 };
    Word samples = MIN(array_size(chosen), MOST_SAMPLES);

    for (Word i = 0; i < samples; i++) {
        const WalkBlock *block =
            &blocks->at[*ARRAY_AT(NodeId, chosen, array_size(chosen) / samples * i)];

        print("%'lu B at 0x%lX from %s\n", block_size(block), block->start,
              ranking_label(site_by_id(block->site)->context));
        print_contents(print, block->start, block_size(block));
    }
}
