/* V8's heap snapshot, which Chrome's DevTools and memlab read: one JSON object whose nodes and
 * edges are rows of flat arrays of numbers. The readers scan for its parts in the order that V8
 * writes.
 *
 * Its nodes are the graph's, after a few *groups* that gather the roots, and the blocks that no
 * root reaches. The readers work out retained sizes from all edges but the weak ones. */
#include "core/base/progress.h"
#include "core/graph/dominators.h"
#include "core/graph/typing.h"
#include "report/commands/commands.h"
#include "report/commands/v8_ids.h"
#include "report/commands/v8_names.h"
#include "report/commands/v8_traces.h"

static const char meta[] =
    "{\"node_fields\":[\"type\",\"name\",\"id\",\"self_size\",\"edge_count\",\"trace_node_id\"],"
    "\"node_types\":[[\"hidden\",\"array\",\"string\",\"object\",\"code\",\"closure\",\"regexp\","
    "\"number\",\"native\",\"synthetic\",\"concatenated string\",\"sliced string\"],"
    "\"string\",\"number\",\"number\",\"number\",\"number\"],"
    "\"edge_fields\":[\"type\",\"name_or_index\",\"to_node\"],"
    "\"edge_types\":[[\"context\",\"element\",\"property\",\"internal\",\"hidden\",\"shortcut\","
    "\"weak\"],\"string_or_number\",\"node\"],"
    "\"trace_function_info_fields\":[\"function_id\",\"name\",\"script_name\",\"script_id\","
    "\"line\",\"column\"],"
    "\"trace_node_fields\":[\"id\",\"function_info_index\",\"count\",\"size\",\"children\"],"
    "\"sample_fields\":[\"timestamp_us\",\"last_assigned_id\"],"
    "\"location_fields\":[\"object_index\",\"script_id\",\"line\",\"column\"]}";

/* As `meta` has them. */
enum { NODE_FIELDS = 6, EDGE_FIELDS = 3 };
enum { NODE_OBJECT = 3, NODE_NATIVE = 8, NODE_SYNTHETIC = 9 };
enum { EDGE_ELEMENT = 1, EDGE_PROPERTY = 2, EDGE_WEAK = 6 };

typedef enum {
    GROUP_TOP,
    GROUP_ROOTS,
    GROUP_LOST,
    GROUP_GARBAGE,
    GROUP_FIRST_KIND, /* One for each RootKind. */
    GROUPS = GROUP_FIRST_KIND + ROOT_REGISTERS + 1,
    NO_GROUP = GROUPS,
} Group;

static const struct {
    const char *name;
    Group parent;
} groups[GROUPS] = {
    [GROUP_TOP] = {"", NO_GROUP},
    [GROUP_ROOTS] = {"(roots)", GROUP_TOP},
    [GROUP_LOST] = {"(lost: no root reaches these)", GROUP_TOP},
    [GROUP_GARBAGE] = {"(garbage that awaits collection)", GROUP_TOP},
    [GROUP_FIRST_KIND + ROOT_GLOBAL] = {"(globals)", GROUP_ROOTS},
    [GROUP_FIRST_KIND + ROOT_TLS] = {"(thread-local storage)", GROUP_ROOTS},
    [GROUP_FIRST_KIND + ROOT_MAPPING] = {"(mapped memory)", GROUP_ROOTS},
    [GROUP_FIRST_KIND + ROOT_STACK] = {"(stacks)", GROUP_ROOTS},
    [GROUP_FIRST_KIND + ROOT_REGISTERS] = {"(registers)", GROUP_ROOTS},
};

typedef struct {
    Output *out;
    bool has_row; /* In the array that is being written. */
    const Graph *graph;
    unsigned members[GROUPS + 1];
    unsigned group_row[GROUPS], group_rows; /* Only the groups that are shown have one. */
    V8Ids ids;
    V8Traces traces;
    V8Strings strings;
    V8Names names;
    unsigned oversized_blocks;
} Writer;

static Group group_of(const Graph *graph, NodeId node)
{
    if (graph_root(graph, node))
        return GROUP_FIRST_KIND + graph_root(graph, node)->kind;
    if (graph->kind[node] == LEAK_GARBAGE)
        return GROUP_GARBAGE;
    return graph->kind[node] == LEAK_DEFINITE ? GROUP_LOST : NO_GROUP;
}

/* The one group under the top whose bytes include the node's. */
static Group side_of(const Graph *graph, NodeId node)
{
    if (graph_root(graph, node) || graph->kind[node] <= LEAK_POSSIBLE)
        return GROUP_ROOTS;
    return leak_kind_is_lost(graph->kind[node]) ? GROUP_LOST : GROUP_GARBAGE;
}

static bool is_shown(const Writer *writer, Group group)
{
    return group <= GROUP_ROOTS || writer->members[group];
}

/* Gives the number of edges that lead from groups. */
static unsigned count_groups(Writer *writer)
{
    unsigned edges = 0;

    for (NodeId node = 0; node < writer->graph->node_count; node++)
        writer->members[group_of(writer->graph, node)]++;
    for (Group group = 0; group < GROUPS; group++) {
        if (is_shown(writer, group)) {
            writer->group_row[group] = writer->group_rows++;
            writer->members[groups[group].parent]++;
        }
    }
    for (Group group = 0; group < GROUPS; group++)
        edges += writer->members[group];
    return edges;
}

/* Without printf, which would take most of the time. */
static void write_row(Writer *writer, const uint32_t *numbers, unsigned count)
{
    char text[NODE_FIELDS * sizeof ",4294967295"];
    char *end = text + sizeof text;
    char *start = end;

    *--start = '\n';
    while (count--) {
        uint32_t rest = numbers[count];

        do {
            *--start = (char)('0' + rest % 10);
            rest /= 10;
        } while (rest);
        *--start = ',';
    }
    start += !writer->has_row;
    writer->out->write(writer->out, start, end - start);
    writer->has_row = true;
}

/* DevTools would rename an object of the class Object after its fields, as if it had none. */
static uint32_t type_of_node(const Graph *graph, NodeId node)
{
    if (graph_root(graph, node))
        return NODE_SYNTHETIC;
    return g_strcmp0(graph_type_label(graph, node), "Object") ? NODE_OBJECT : NODE_NATIVE;
}

static void write_nodes(Writer *writer)
{
    const Graph *graph = writer->graph;

    /* memlab knows the top by its id, 1. */
    for (Group group = 0; group < GROUPS; group++) {
        if (!is_shown(writer, group))
            continue;
        uint32_t row[] = {NODE_SYNTHETIC,
                          v8_string_add(&writer->strings, groups[group].name),
                          group == GROUP_ROOTS ? writer->ids.boundary : group + 1,
                          0,
                          writer->members[group],
                          0};
        write_row(writer, row, NODE_FIELDS);
    }
    for (NodeId node = 0; node < graph->node_count; node++) {
        size_t size = graph_counted_size(graph, node);
        uint32_t row[] = {
            type_of_node(graph, node),
            v8_node_name(&writer->names, node),
            writer->ids.of_node[node],
            MIN(size, UINT32_MAX),
            graph->first_edge[node + 1] - graph->first_edge[node],
            graph_root(graph, node) ? 0 : writer->traces.of_origin[graph->blocks[node].origin]};

        progress("writing blocks", node, graph->node_count);
        write_row(writer, row, NODE_FIELDS);
        writer->oversized_blocks += size > UINT32_MAX;
    }
}

static void write_edge(Writer *writer, uint32_t type, uint32_t name, unsigned target_row)
{
    write_row(writer, (uint32_t[]){type, name, target_row * NODE_FIELDS}, EDGE_FIELDS);
}

static void write_members(Writer *writer, Group group)
{
    unsigned written = 0;

    for (Group member = 0; member < GROUPS; member++) {
        if (groups[member].parent == group && is_shown(writer, member))
            write_edge(writer, EDGE_ELEMENT, ++written, writer->group_row[member]);
    }
    for (NodeId node = 0; written < writer->members[group]; node++) {
        if (group_of(writer->graph, node) == group)
            write_edge(writer, EDGE_ELEMENT, ++written, writer->group_rows + node);
    }
}

/* Readers take a group for a root. So a lost block's pointers to held blocks are weak, or they
 * would change what is retained. */
static void write_edges(Writer *writer)
{
    const Graph *graph = writer->graph;
    HoldingRule rule = holding_rule(graph);

    for (Group group = 0; group < GROUPS; group++)
        write_members(writer, group);
    for (NodeId from = 0; from < graph->node_count; from++) {
        for (unsigned edge = graph->first_edge[from]; edge < graph->first_edge[from + 1]; edge++) {
            NodeId to = EDGE_TARGET(graph_edge(graph, edge));
            bool holds =
                edge_holds(&rule, from, edge) && side_of(graph, from) == side_of(graph, to);

            progress("writing pointers", edge, graph->edges.count);
            write_edge(writer, holds ? EDGE_PROPERTY : EDGE_WEAK,
                       v8_edge_name(&writer->names, from, edge), writer->group_rows + to);
        }
    }
}

static void write_snapshot(Writer *writer)
{
    Output *out = writer->out;
    ULong edges = (ULong)count_groups(writer) + writer->graph->edges.count;

    print(out,
          "{\"snapshot\":{\"meta\":%s,\"node_count\":%u,\"edge_count\":%llu,"
          "\"trace_function_count\":%u},\n\"nodes\":[",
          meta, writer->group_rows + writer->graph->node_count, edges,
          writer->traces.functions.count);
    write_nodes(writer);
    print(out, "],\n\"edges\":[");
    writer->has_row = false;
    write_edges(writer);
    print(out, "],\n\"trace_function_infos\":[");
    v8_traces_write_functions(out, &writer->traces, &writer->strings);
    print(out, "],\n\"trace_tree\":[");
    v8_traces_write_tree(out, &writer->traces);
    print(out, "],\n\"samples\":[],\n\"locations\":[],\n\"strings\":[");
    v8_strings_finish(&writer->strings, out);
    print(out, "]}\n");
}

static void warn_of_limits(const Writer *writer)
{
    unsigned oversized = writer->oversized_blocks;
    unsigned displaced = writer->ids.displaced_blocks;

    if (oversized)
        print(platform_log(),
              "Warning: the viewers' sizes have 32 bits, so they will show %s larger block%s as 4 "
              "GB.\n",
              text_number(oversized), plural(oversized));
    if (displaced)
        print(platform_log(),
              "Warning: the viewers' ids have 32 bits, so a comparison of snapshots may mistake %s "
              "block%s for new or deleted.\n",
              text_number(displaced), plural(displaced));
}

int command_heap_snapshot(Output *out, const Request *request)
{
    const Graph *graph = input_graph(request->input);

    if (graph->node_count > V8_MOST_NODES)
        fail("%s has more than the %s blocks and roots that a heap snapshot can hold",
             request->input->name, text_number(V8_MOST_NODES));
    Writer writer = {
        .out = out,
        .graph = graph,
        .ids = v8_ids_assign(graph),
        .traces = v8_traces_find(graph, request->input->file.profile.measures[MEASURE_TOTAL]),
        .strings = v8_strings_start()};

    writer.names = v8_names_start(graph, &writer.strings);
    write_snapshot(&writer);
    warn_of_limits(&writer);
    return 0;
}
