#include "report/commands/graph_json.h"

#include "core/answers/chain_text.h"
#include "core/answers/clues.h"
#include "core/answers/evidence.h"
#include "core/answers/node_labels.h"
#include "core/answers/pointer_names.h"
#include "core/answers/suppression_files.h"
#include "core/blame/labels.h"
#include "core/blame/ranking.h"
#include "core/graph/inlining.h"
#include "core/graph/typing.h"
#include "report/profiles/saved_leaks.h"
#include "report/symbols/source_paths.h"

static void set_field(json_object *object, Field field)
{
    json_set_if_known(object, "field", field.name);
    json_set_if_known(object, "container", field.container);
}

static void set_fields(json_object *object, const char *key, const FieldSet *set)
{
    json_object *array = NULL;

    for (unsigned i = 0; i < set->count; i++) {
        if (*set->fields[i].name || set->fields[i].container) {
            array = array ?: json_add_array(object, key);
            set_field(json_append_object(array), set->fields[i]);
        }
    }
}

void json_set_frame(json_object *object, SourceFrame *frame)
{
    json_set_text(object, "function", frame->function ? label_function(frame) : NULL);
    json_set_text(object, "file", source_path(frame));
    json_object_object_add(object, "line",
                           source_path(frame) ? json_object_new_int64(frame->line) : NULL);
    json_set_text(object, "object", frame->object ? frame->object->path : NULL);
}

void json_set_stack(json_object *object, View view)
{
    json_object *stack = json_add_array(object, "stack");
    json_object *frames = json_add_array(object, "frames");

    for (; view_frame(view); view = view_outer(view)) {
        json_object_array_add(stack, json_text(label_frame(view_frame(view))));
        json_set_frame(json_append_object(frames), view_frame(view));
    }
}

void json_set_unused_suppressions(json_object *object, unsigned kinds)
{
    g_autoptr(Array) unused = suppressions_unused(kinds);
    json_object *rows = json_add_array(object, "unused_suppressions");

    for (size_t i = 0; i < array_size(unused); i++) {
        const Suppression *entry = *ARRAY_AT(const Suppression *, unused, i);
        json_object *row = json_append_object(rows);

        json_set_text(row, "name", entry->name);
        json_set_text(row, "file", entry->file);
        json_set_number(row, "line", entry->line);
    }
}

static void set_evidence(json_object *object, const Clue *clue)
{
    EvidenceText evidence = evidence_text(clue);
    json_object *lines = json_add_array(object, "evidence");

    for (unsigned i = 0; i < evidence.count; i++)
        json_object_array_add(lines, json_text(evidence.lines[i]));
}

void json_set_clues(json_object *object, const Array *clues)
{
    json_object *array = clues ? json_add_array(object, "clues") : NULL;

    for (size_t i = 0; i < array_size(clues); i++) {
        const Clue *clue = ARRAY_AT(Clue, clues, i);
        json_object *one = json_append_object(array);

        json_set_text(one, "kind", clue_kind_name(clue->kind));
        json_set_number(one, "count", (Long)clue->count);
        json_set_stack(one, clue->context ? clue_view(clue) : (View){0});
        json_set_if_known(one, "grade", clue_grade_name(clue));
        json_set_if_known(one, "variable", clue_pointer_name(clue));
        set_evidence(one, clue);
    }
}

static void set_link(json_object *object, const ChainLink *link)
{
    g_autoptr(Array) ranks = ranking_of(link->usage);

    json_set_share(object, (Share){0, (Long)link->bytes, (Long)link->count});
    json_set_if_known(object, "type",
                      link->type.label
                          ?: link->class ? label_class(link->class)
                                         : NULL);
    set_fields(object, "fields", &link->onward);
    set_fields(object, "linked_by", &link->between);
    json_object *lines = json_add_array(object, "lines");
    for (size_t i = 0; i < array_size(ranks); i++)
        json_object_array_add(lines, json_text(ARRAY_AT(Rank, ranks, i)->label));
    json_set_if_known(object, "stored_in", clues_stored_in(link->stores));
    if (link->has_offset)
        json_set_number(object, "offset", (Long)link->offset);
    if (link->is_held_inside)
        json_set_flag(object, "held_by_interior_pointer", true);
    if (link->is_aside)
        json_set_flag(object, "aside", true);
}

static void set_links(json_object *object, const Array *links)
{
    json_object *array = json_add_array(object, "links");

    for (size_t i = 0; i < array_size(links); i++)
        set_link(json_append_object(array), ARRAY_AT(ChainLink, links, i));
}

void json_set_chains(json_object *object, const Array *chains)
{
    json_object *array = json_add_array(object, "chains");

    for (size_t i = 0; i < array_size(chains); i++) {
        const Chain *chain = ARRAY_AT(Chain, chains, i);
        json_object *one = json_append_object(array);

        json_set_text(one, "kind",
                      leak_kind_is_lost(chain->kind) ? "lost" : leak_kinds[chain->kind].name);
        set_link(json_add_object(one, "held"), &chain->held);
        json_set_text(one, "root", chain->has_root ? chain_root_label(&chain->root) : NULL);
        json_set_if_known(one, "root_container", chain->root_container);
        set_links(one, chain->links);
        json_set_clues(one, chain->clues);
    }
}

void json_set_cycles(json_object *object, const Array *cycles)
{
    json_object *array = json_add_array(object, "cycles");

    for (size_t i = 0; i < array_size(cycles); i++) {
        const LostCycle *cycle = ARRAY_AT(LostCycle, cycles, i);
        json_object *one = json_append_object(array);

        json_set_share(one, cycle->hanging);
        json_set_number(one, "count", (Long)cycle->count);
        set_links(one, cycle->links);
    }
}

void json_set_node(json_object *object, const Graph *graph, NodeId node, unsigned edge)
{
    if (graph_root(graph, node)) {
        json_set_text(object, "root", label_root(graph, node, edge));
        return;
    }
    json_set_address(object, "address", graph->blocks[node].start);
    json_set_number(object, "size", (Long)graph_size(graph, node));
    json_set_if_known(object, "type", graph_type_label(graph, node));
    json_set_text(object, "line", ranking_label(graph_context(graph, node)));
    if (edge == NO_EDGE)
        return;
    json_set_number(object, "offset",
                    (Long)(graph_pointer(graph, node, edge).address - graph->blocks[node].start));
    set_field(object, graph_field(graph, node, edge, true));
}
