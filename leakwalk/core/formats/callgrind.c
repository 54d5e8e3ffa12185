/* The format is a graph and not a tree, so stacks are summed into its edges first. That keeps the
 * file as small as the program, however many stacks there are. */
#include "core/formats/callgrind.h"

#include "core/base/text.h"
#include "core/blame/labels.h"
#include "core/formats/heading.h"

bool callgrind_numbers_names = true;

typedef struct {
    HashNode node;
    SourceFrame *caller;
    SourceFrame *callee; /* NULL for what the line itself is blamed for. */
    ULong costs[2 * XTREE_MOST_MEASURES];
} Edge;

typedef struct {
    Output *out;
    unsigned events;
    HashTable objects, paths, functions; /* Of the names written so far. */
} Writer;

static bool edges_differ(const void *first, const void *second)
{
    const Edge *one = first;
    const Edge *other = second;

    return one->caller != other->caller || one->callee != other->callee;
}

static void add_stack(HashTable *edges, View view, const Share *share, ULong *totals,
                      size_t measure)
{
    SourceFrame *callee = NULL;

    totals[2 * measure] += share->bytes;
    totals[2 * measure + 1] += share->blocks;
    for (; view_frame(view); view = view_outer(view)) {
        Edge wanted = {.caller = view_frame(view), .callee = callee};

        wanted.node.key = (uintptr_t)wanted.caller + 31 * (uintptr_t)callee;
        Edge *edge = HASH_NODE_LIKE(Edge, *edges, wanted, edges_differ);
        edge->costs[2 * measure] += share->bytes;
        edge->costs[2 * measure + 1] += share->blocks;
        callee = wanted.caller;
    }
}

/* The name is interned. */
static void write_name(const Writer *writer, const char *key, HashTable *names, const char *name)
{
    bool is_new;
    unsigned number = hash_number(names, (uintptr_t)name, &is_new) + 1;

    if (!callgrind_numbers_names)
        print(writer->out, "%s=%s\n", key, without_comment_sign(name));
    else if (is_new)
        print(writer->out, "%s=(%u) %s\n", key, number, without_comment_sign(name));
    else
        print(writer->out, "%s=(%u)\n", key, number);
}

static void write_function(Writer *writer, SourceFrame *frame, bool is_callee)
{
    write_name(writer, is_callee ? "cob" : "ob", &writer->objects,
               frame->object ? frame->object->path : text_intern("(no object)"));
    write_name(writer, is_callee ? "cfi" : "fl", &writer->paths, label_path(frame));
    write_name(writer, is_callee ? "cfn" : "fn", &writer->functions, label_function(frame));
}

static void write_costs(const Writer *writer, const ULong *costs)
{
    for (unsigned event = 0; event < writer->events; event++)
        print(writer->out, " %llu", costs[event]);
    print(writer->out, "\n");
}

static void write_edge(Writer *writer, const Edge *edge)
{
    print(writer->out, "\n");
    write_function(writer, edge->caller, false);
    if (edge->callee) {
        /* With no count, callgrind_annotate would take the cost for the caller's own. */
        ULong blocks = 1;

        for (unsigned event = 1; event < writer->events; event += 2)
            blocks = MAX(blocks, edge->costs[event]);
        /* callgrind_annotate warns of a file that has calls but no line of its own. */
        print(writer->out, "%u 0\n", edge->caller->line);
        write_function(writer, edge->callee, true);
        print(writer->out, "calls=%llu %u\n", blocks, edge->callee->line);
    }
    print(writer->out, "%u", edge->caller->line);
    write_costs(writer, edge->costs);
}

static void write_header(Output *out, const Run *run, const Xtree *xtree)
{
    print(out, "# callgrind format\nversion: 1\ncreator: leakwalk-%s\npid: %d\n", PACKAGE_VERSION,
          run->pid);
    heading_write_command(out, run);
    print(out, "positions: line\n");
    for (const XtreeMeasure *one = xtree->measures; one < xtree->measures + xtree->count; one++) {
        const ResourceNames *names = &resource_names[xtree->resources[one - xtree->measures]];

        print(out, "event: %sB : %ss %s\nevent: %sBk : %ss %s\n", one->name,
              names->has_bytes ? "byte" : names->item, one->meaning, one->name, names->item,
              one->meaning);
    }
    print(out, "events:");
    for (const XtreeMeasure *one = xtree->measures; one < xtree->measures + xtree->count; one++)
        print(out, " %sB %sBk", one->name, one->name);
    print(out, "\n");
}

void callgrind_write(Output *out, const Run *run, const Xtree *xtree)
{
    Writer writer = {out, .events = 2 * xtree->count};
    HashTable edges = {0};
    ULong totals[2 * XTREE_MOST_MEASURES] = {0};

    for (unsigned measure = 0; measure < xtree->count; measure++) {
        const Array *usage = xtree->measures[measure].usage;

        for (size_t i = 0; i < array_size(usage); i++) {
            const Share *share = ARRAY_AT(Share, usage, i);

            add_stack(&edges, xtree_view(xtree, share->context), share, totals, measure);
        }
    }

    write_header(out, run, xtree);
    for (unsigned i = 0; i < edges.count; i++)
        write_edge(&writer, HASH_AT(Edge, edges, i));
    print(out, "\ntotals:");
    write_costs(&writer, totals);

    hash_destroy(&edges);
    hash_destroy(&writer.objects);
    hash_destroy(&writer.paths);
    hash_destroy(&writer.functions);
}
