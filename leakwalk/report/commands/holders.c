/* The commands that look closely at the graph: retainers, who-points-at and types. */
#include "core/answers/inspection.h"
#include "core/answers/retainers.h"
#include "core/blame/ranking.h"
#include "core/questions/answers.h"
#include "report/commands/graph_json.h"
#include "report/commands/words.h"

static void set_retainers(json_object *answer, const char *key, const Graph *graph,
                          const Array *retainers)
{
    json_object *array = json_add_array(answer, key);

    for (size_t i = 0; i < array_size(retainers); i++) {
        const Retainer *retainer = ARRAY_AT(Retainer, retainers, i);
        json_object *row = json_append_object(array);

        json_set_node(row, graph, retainer->node, NO_EDGE);
        json_set_share(json_add_object(row, "retains"), retainer->retained);
    }
}

static void answer_retainers_in_json(Inquiry *inquiry)
{
    unsigned most;

    inquiry_rows(inquiry, 0, &most);
    const Graph *graph = input_graph(words_input(inquiry));
    Retention retention = retention_compute(graph);
    Retainers retainers = retainers_find(graph, &retention, most);

    g_autoptr(json_object) answer = json_object_new_object();
    set_retainers(answer, "roots", graph, retainers.roots);
    json_set_share(json_add_object(answer, "shared"), retainers.shared);
    json_set_share(json_add_object(answer, "doubtful"), retainers.doubtful);
    set_retainers(answer, "blocks", graph, retainers.blocks);
    json_print(inquiry->out, answer);
}

static void answer_who_points_at_in_json(Inquiry *inquiry)
{
    Addr address;

    inquiry_address(inquiry, &address);
    const Graph *graph = input_graph(words_input(inquiry));

    g_autoptr(json_object) answer = json_object_new_object();
    Referrers found = referrers_find(graph, address);
    if (found.block != NO_NODE)
        json_set_node(json_add_object(answer, "block"), graph, found.block, NO_EDGE);
    json_set_number(answer, "count", (Long)found.count);
    json_object *pointers = json_add_array(answer, "pointers");
    for (size_t i = 0; i < array_size(found.referrers); i++) {
        const Referrer *referrer = ARRAY_AT(Referrer, found.referrers, i);
        json_object *row = json_append_object(pointers);

        json_set_node(row, graph, referrer->from, referrer->edge);
        json_set_number(row, "to_offset",
                        (Long)graph_pointer(graph, referrer->from, referrer->edge).inside);
    }
    json_print(inquiry->out, answer);
}

static void answer_types_in_json(Inquiry *inquiry)
{
    unsigned most;

    inquiry_rows(inquiry, 0, &most);
    const Graph *graph = input_graph(words_input(inquiry));

    g_autoptr(json_object) answer = json_object_new_object();
    Share unknown;
    g_autoptr(Array) ranks = types_find(graph, &unknown);
    json_object *types = json_add_array(answer, "types");
    for (size_t i = 0; i < MIN(most, array_size(ranks)); i++) {
        const Rank *rank = ARRAY_AT(Rank, ranks, i);
        json_object *row = json_append_object(types);

        json_set_text(row, "type", rank->label);
        json_set_share(row, (Share){0, rank->bytes, rank->blocks});
    }
    json_set_share(json_add_object(answer, "unknown"), unknown);
    json_print(inquiry->out, answer);
}

static int run(Output *out, const Request *request, void (*in_text)(Inquiry *),
               void (*in_json)(Inquiry *))
{
    g_auto(FileInquiry) asked;

    (report_options.as_json ? in_json : in_text)(words_start(&asked, request, out));
    return 0;
}

int command_retainers(Output *out, const Request *request)
{
    return run(out, request, answer_retainers, answer_retainers_in_json);
}

int command_who_points_at(Output *out, const Request *request)
{
    return run(out, request, answer_who_points_at, answer_who_points_at_in_json);
}

int command_types(Output *out, const Request *request)
{
    return run(out, request, answer_types, answer_types_in_json);
}
