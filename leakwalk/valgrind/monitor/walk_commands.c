/* The monitor commands that walk the heap. */
#include "output/inspection.h"
#include "output/retainers.h"
#include "output/why.h"
#include "tool/commands.h"
#include "tool/monitor.h"
#include "tool/options.h"

enum { LINES_EXPLAINED = 5, ROWS_SHOWN = 10, PICKS = 20 };

typedef struct {
    Graph graph;
    Folding chains;
} HeapWalk;

static void walk_start(HeapWalk *walk)
{
    walk->graph = graph_build(options.heuristics, VG_(gdb_printf));
    walk->chains = folding_start(&walk->graph, walk->graph.holder);
}

static void walk_end(HeapWalk *walk)
{
    folding_destroy(&walk->chains);
    graph_destroy(&walk->graph);
}

static NodeId block_or_complain(const Graph *graph, Addr address)
{
    NodeId block = blocks_find(&graph->blocks, address);

    if (block == NO_NODE)
        VG_(gdb_printf)("0x%lX is in no live block.\n", address);
    return block;
}

/* Gives NULL, having said why, if there are none. */
static XArray *blocks_or_complain(const Blocks *blocks, const HChar *function)
{
    XArray *chosen = blocks_of_function(blocks, function);

    if (array_size(chosen))
        return chosen;
    VG_(gdb_printf)("No live block has a function that matches '%s' in its stack.\n",
                    text_escaped(function, ""));
    VG_(deleteXA)(chosen);
    return NULL;
}

static void why_address(const HChar *word)
{
    HeapWalk walk;
    Addr address;

    if (!monitor_address(word, &address))
        return;
    walk_start(&walk);
    NodeId block = block_or_complain(&walk.graph, address);
    if (block != NO_NODE) {
        XArray *chosen = NEW_ARRAY(NodeId);

        VG_(addToXA)(chosen, &block);
        why_blocks(VG_(gdb_printf), &walk.chains, chosen, (ChainStyle){.most_chains = 1});
    }
    walk_end(&walk);
}

static void why_function(const HChar *function)
{
    HeapWalk walk;

    walk_start(&walk);
    XArray *chosen = blocks_or_complain(&walk.graph.blocks, function);
    if (chosen)
        why_blocks(VG_(gdb_printf), &walk.chains, chosen, (ChainStyle){.most_chains = ROWS_SHOWN});
    walk_end(&walk);
}

static void why_usage(XArray *usage, UInt most, const HChar *if_none)
{
    HeapWalk walk;

    walk_start(&walk);
    if (why_lines(VG_(gdb_printf), &walk.chains, usage, most) == 0)
        VG_(gdb_printf)("%s\n", if_none);
    walk_end(&walk);
}

static void why_top(HChar *arguments)
{
    UInt most = LINES_EXPLAINED;

    if (monitor_count(monitor_word(&arguments), &most) && monitor_no_more(arguments))
        why_usage(usage_measure(MEASURE_LIVE), most, "Nothing is live.");
}

static void why_growth(HChar *arguments)
{
    UInt most = LINES_EXPLAINED;
    const Mark *mark = monitor_mark_and_count(arguments, &most);

    if (mark)
        why_usage(mark_growth(mark), most, "No line holds more than it did at the mark.");
}

static void why_picks(HChar *arguments)
{
    static UInt next_seed = 1;
    UInt picks = PICKS;
    ULong seed = next_seed++;
    HeapWalk walk;

    if (!monitor_count(monitor_word(&arguments), &picks))
        return;
    const HChar *word = monitor_word(&arguments);
    if (word && !text_to_number(word, ~0U, &seed)) {
        monitor_error("a seed is a number from 0 to %u", ~0U);
    } else if (monitor_no_more(arguments)) {
        walk_start(&walk);
        if (!why_random(VG_(gdb_printf), &walk.chains, picks, seed))
            VG_(gdb_printf)("Nothing is live.\n");
        walk_end(&walk);
    }
}

static Bool starts_with_word(HChar **arguments, const HChar *word)
{
    Bool found =
        VG_(strcspn)(*arguments, " \t") == VG_(strlen)(word) && text_starts_with(*arguments, word);

    return found && monitor_word(arguments);
}

void command_why(HChar *arguments)
{
    if (!*arguments || starts_with_word(&arguments, "top"))
        why_top(arguments);
    else if (starts_with_word(&arguments, "growth"))
        why_growth(arguments);
    else if (starts_with_word(&arguments, "random"))
        why_picks(arguments);
    else if (VG_(isdigit)(*arguments))
        why_address(arguments);
    else
        why_function(arguments);
}

void command_who_points_at(HChar *arguments)
{
    Addr address;

    if (!monitor_address(monitor_word(&arguments), &address) || !monitor_no_more(arguments))
        return;
    Graph graph = graph_build(options.heuristics, VG_(gdb_printf));
    NodeId block = block_or_complain(&graph, address);
    if (block != NO_NODE)
        inspect_pointers_to(VG_(gdb_printf), &graph, block);
    graph_destroy(&graph);
}

void command_retainers(HChar *arguments)
{
    UInt most = ROWS_SHOWN;

    if (!monitor_count(monitor_word(&arguments), &most) || !monitor_no_more(arguments))
        return;
    Graph graph = graph_build(options.heuristics, VG_(gdb_printf));
    Retention retention = retention_compute(&graph);
    retainers_print(VG_(gdb_printf), &graph, &retention, most);
    retention_destroy(&retention);
    graph_destroy(&graph);
}

void command_types(HChar *arguments)
{
    UInt most = ROWS_SHOWN;

    if (!monitor_count(monitor_word(&arguments), &most) || !monitor_no_more(arguments))
        return;
    Blocks blocks = blocks_collect();
    inspect_types(VG_(gdb_printf), &blocks, most);
    blocks_destroy(&blocks);
}

void command_sample(HChar *arguments)
{
    if (!*arguments) {
        monitor_error("name a function, as in 'sample read_config'");
        return;
    }
    Blocks blocks = blocks_collect();
    XArray *chosen = blocks_or_complain(&blocks, arguments);
    if (chosen) {
        inspect_samples(VG_(gdb_printf), &blocks, chosen);
        VG_(deleteXA)(chosen);
    }
    blocks_destroy(&blocks);
}
