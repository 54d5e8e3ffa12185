/* The format is a graph and not a tree, so stacks are summed into its edges first. That keeps the
 * file as small as the program, however many stacks there are. */
#include "output/callgrind.h"

#include "base/text.h"
#include "blame/labels.h"
#include "blame/view.h"
#include "output/run.h"
#include "output/xtree.h"

typedef struct {
    VgHashNode node;
    SourceFrame *caller;
    SourceFrame *callee; /* NULL for what the line itself is blamed for. */
    ULong costs[2 * XTREE_MOST_MEASURES];
} Edge;

typedef struct {
    OutputFile *file;
    UInt events;
    VgHashTable *objects, *paths, *functions; /* Of the names written so far. */
} Writer;

static Word compare_edges(const void *first, const void *second)
{
    const Edge *one = first;
    const Edge *other = second;

    return one->caller != other->caller || one->callee != other->callee;
}

static void add_stack(VgHashTable *edges, View view, const Share *share, ULong *totals,
                      SizeT measure)
{
    SourceFrame *callee = NULL;

    totals[2 * measure] += share->bytes;
    totals[2 * measure + 1] += share->blocks;
    for (; view_frame(view); view = view_outer(view)) {
        Edge wanted = {.caller = view_frame(view), .callee = callee};

        wanted.node.key = (UWord)wanted.caller + 31 * (UWord)callee;
        Edge *edge = HASH_NODE_LIKE(Edge, edges, wanted, compare_edges);
        edge->costs[2 * measure] += share->bytes;
        edge->costs[2 * measure + 1] += share->blocks;
        callee = wanted.caller;
    }
}

/* The name is interned. */
static void write_name(const Writer *writer, const HChar *key, VgHashTable *names,
                       const HChar *name)
{
    typedef struct {
        VgHashNode node;
        UInt number;
    } Name;
    Name *known = HASH_NODE(Name, names, (UWord)name);
    Bool is_new = !known->number;
    UInt number = known->number = known->number ?: VG_(HT_count_nodes)(names);

    if (!VG_(clo_xtree_compress_strings))
        file_printf(writer->file, "%s=%s\n", key, without_comment_sign(name));
    else if (is_new)
        file_printf(writer->file, "%s=(%u) %s\n", key, number, without_comment_sign(name));
    else
        file_printf(writer->file, "%s=(%u)\n", key, number);
}

static void write_function(const Writer *writer, SourceFrame *frame, Bool is_callee)
{
    write_name(writer, is_callee ? "cob" : "ob", writer->objects,
               frame->object ? frame->object->path : text_intern("(no object)"));
    write_name(writer, is_callee ? "cfi" : "fl", writer->paths, label_path(frame));
    write_name(writer, is_callee ? "cfn" : "fn", writer->functions, label_function(frame));
}

static void write_costs(const Writer *writer, const ULong *costs)
{
    for (UInt event = 0; event < writer->events; event++)
        file_printf(writer->file, " %llu", costs[event]);
    file_printf(writer->file, "\n");
}

static void write_edge(const Writer *writer, const Edge *edge)
{
    file_printf(writer->file, "\n");
    write_function(writer, edge->caller, False);
    if (edge->callee) {
        /* With no count, callgrind_annotate would take the cost for the caller's own. */
        ULong blocks = 1;

        for (UInt event = 1; event < writer->events; event += 2)
            blocks = MAX(blocks, edge->costs[event]);
        /* callgrind_annotate warns of a file that has calls but no line of its own. */
        file_printf(writer->file, "%u 0\n", edge->caller->line);
        write_function(writer, edge->callee, True);
        file_printf(writer->file, "calls=%llu %u\n", blocks, edge->callee->line);
    }
    file_printf(writer->file, "%u", edge->caller->line);
    write_costs(writer, edge->costs);
}

static void write_header(OutputFile *file, const Xtree *xtree)
{
    file_printf(file, "# callgrind format\nversion: 1\ncreator: leakwalk-%s\npid: %d\n",
                PACKAGE_VERSION, profiled_run.pid);
    run_write_command(file);
    file_printf(file, "positions: line\n");
    for (const XtreeMeasure *one = xtree->measures; one < xtree->measures + xtree->count; one++)
        file_printf(file, "event: %sB : bytes %s\nevent: %sBk : blocks %s\n", one->name,
                    one->meaning, one->name, one->meaning);
    file_printf(file, "events:");
    for (const XtreeMeasure *one = xtree->measures; one < xtree->measures + xtree->count; one++)
        file_printf(file, " %sB %sBk", one->name, one->name);
    file_printf(file, "\n");
}

void callgrind_write(OutputFile *file, const void *data)
{
    const Xtree *xtree = data;
    Writer writer = {file, 2 * xtree->count, VG_(HT_construct)("names"), VG_(HT_construct)("names"),
                     VG_(HT_construct)("names")};
    VgHashTable *edges = VG_(HT_construct)("edges");
    ULong totals[2 * XTREE_MOST_MEASURES] = {0};
    const Edge *edge;

    for (UInt measure = 0; measure < xtree->count; measure++) {
        const XArray *usage = xtree->measures[measure].usage;

        for (Word i = 0; i < array_size(usage); i++) {
            const Share *share = ARRAY_AT(Share, usage, i);

            add_stack(edges, xtree->view_of(share->context), share, totals, measure);
        }
    }

    write_header(file, xtree);
    VG_(HT_ResetIter)(edges);
    while ((edge = VG_(HT_Next)(edges)))
        write_edge(&writer, edge);
    file_printf(file, "\ntotals:");
    write_costs(&writer, totals);

    VG_(HT_destruct)(edges, VG_(free));
    VG_(HT_destruct)(writer.objects, VG_(free));
    VG_(HT_destruct)(writer.paths, VG_(free));
    VG_(HT_destruct)(writer.functions, VG_(free));
}
