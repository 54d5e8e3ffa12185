#include "native/observer/walking/older_blocks.h"

#include "core/answers/groups.h"
#include "core/blame/ranking.h"
#include "core/graph/builder.h"
#include "core/graph/sums.h"
#include "core/verdict/inspected.h"
#include "core/verdict/sentences.h"
#include "core/verdict/short_names.h"
#include "native/observer/heaps/allocators.h"
#include "native/observer/heaps/sorts.h"
#include "native/observer/reading/objects.h"
#include "native/observer/walking/blocks.h"
#include "native/observer/walking/memory.h"
#include "native/observer/walking/picture.h"
#include "native/observer/walking/roots.h"
#include "native/shared/target.h"

static Heaps heaps;
static Array *findings;

static void describe_block(Process *process, const Block *block, const uint8_t *bytes,
                           Origin *origin)
{
    sorts_describe_block(process, block, bytes, origin);
    origin->is_ignored = true;
}

/* In a heap that was changing, a block may seem to be free, so what is between them stays a root.
 */
bool older_blocks_add(bool is_exact)
{
    heaps = (Heaps){&observed_process, surveyed_regions, TARGET_NAME, .most_bytes = ~0ULL,
                    .first_written = memory_first_written};
    allocators_read(&heaps);
    if (heaps.damage || !heaps.allocators)
        return false;
    observed_process.describe_block = describe_block;
    if (blocks_merge(heaps.blocks) && is_exact && !heaps.doubt)
        roots_leave_out_heaps(&heaps);
    return true;
}

void older_blocks_forget(void)
{
    observed_process.describe_block = NULL;
    heaps_destroy(&heaps);
}

static ContextId labelled(const char *label)
{
    return context_labelled(CONTEXT_ROOT, text_intern(label), NULL);
}

static bool is_older(const Graph *graph, NodeId block)
{
    return context_label(graph_context(graph, block));
}

/* Their sorts would read as lines in a chain. */
static void swap_contexts(const Graph *graph, ContextId *others)
{
    for (unsigned id = 0; id < graph->origins.count; id++) {
        Origin *origin = TABLE_AT(Origin, graph->origins, id);
        ContextId context = origin->context;

        if (context_label(context)) {
            origin->context = others[id] ?: labelled("before the attach");
            others[id] = context;
        }
    }
}

void older_blocks_send(Graph *graph, GraphSink *sink)
{
    ContextId *sorts = NEW_IN(graph->arena, ContextId, graph->origins.count);
    Array *unreached = NEW_ARRAY_IN(graph->arena, NodeId);

    observed_process.describe_block = NULL;
    for (NodeId block = 0; block < graph->block_count; block++) {
        if (leak_kind_is_lost(graph->kind[block]) && is_older(graph, block))
            array_add(unreached, &block);
    }
    if (array_size(unreached))
        graph_add_doubt(graph,
                        &(Root){ROOT_REGISTERS, .context = labelled("a register, or nothing")},
                        unreached);
    swap_contexts(graph, sorts);
    graph_send(graph, sink);
    swap_contexts(graph, sorts);
}

/* The allocator's list has the usable size of new blocks too. */
static bool is_like(const Graph *graph, NodeId block, NodeId older)
{
    const char *class = graph_origin(graph, older)->class;
    const FoundBlock *found = class ? NULL : heaps_block_at(&heaps, graph->blocks[block].start);

    return graph_origin(graph, block)->class == class &&
           (class || (found && found->size == graph_size(graph, older)));
}

/* Size alone is weak evidence, so then the new blocks must have the same root too. */
static void add_hint(Finding *finding, const Graph *graph, const NodeId *tops)
{
    Ranking ranking = ranking_start();
    NodeId older = 0;

    while (graph_context(graph, older) != finding->amount.context)
        older++;
    for (NodeId block = 0; block < graph->block_count; block++) {
        if (!is_older(graph, block) &&
            (tops[block] == tops[older] || graph_origin(graph, older)->class) &&
            is_like(graph, block, older))
            ranking_add(&ranking, ranking_label(graph_context(graph, block)), (Share){0, 1, 1});
    }

    Array *lines = ranking_finish(&ranking);

    if (array_size(lines))
        SAY(finding->details, "A hint: new blocks like the last of those come from %s",
            ARRAY_AT(Rank, lines, 0)->label);
    array_delete(lines);
}

void older_blocks_explain(Graph *graph)
{
    Profile profile = {.run.inspection = &(Inspection){0}};

    groups_assign(graph, objects_define(SYMBOL_OF_LIBSTDCXX));
    for (unsigned id = 0; id < graph->origins.count; id++) {
        Origin *origin = TABLE_AT(Origin, graph->origins, id);

        origin->is_ignored = !context_label(origin->context);
    }
    profile.measures[MEASURE_LIVE] = graph_usage(graph);

    Array *found = inspected_findings(&profile, graph);
    const NodeId *tops = graph_chain_tops(graph);

    for (size_t i = 0; i < array_size(found); i++)
        add_hint(array_at(found, i), graph, tops);
    findings_delete(findings);
    findings = found;
    array_delete(profile.measures[MEASURE_LIVE]);
}

void older_blocks_print(Output *out)
{
    Buffer text = buffer_start();

    for (size_t i = 0; i < array_size(findings); i++) {
        const Finding *finding = array_at(findings, i);

        print(&text.out, "%s  %s\n", i ? "" : "\nOf the blocks from before the attach:\n",
              finding->sentence);
        for (size_t line = 0; line < array_size(finding->details); line++)
            print(&text.out, "    %s\n", *ARRAY_AT(char *, finding->details, line));
    }
    print_with_short_names(out, buffer_text(&text));
    buffer_destroy(&text);
}
