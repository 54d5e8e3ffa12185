/* Chains, cycles and nodes in JSON. docs/report.md gives the keys. */
#pragma once

#include "core/blame/view.h"
#include "core/graph/graph.h"
#include "report/host/json.h"

/* Each takes an Array of those, and adds it under its name. */
void json_set_chains(json_object *object, const Array *chains);
void json_set_cycles(json_object *object, const Array *cycles);

/* One word of a node, or with NO_EDGE the whole. */
void json_set_node(json_object *object, const Graph *graph, NodeId node, unsigned edge);

/* "function", "file", "line" and "object". Each is null if it is not known. */
void json_set_frame(json_object *object, SourceFrame *frame);

/* "stack" has each frame as text, and "frames" in parts. */
void json_set_stack(json_object *object, View view);

/* Those for some leak kinds. */
void json_set_unused_suppressions(json_object *object, unsigned kinds);

/* Takes an Array of Clue, and sets nothing if that is NULL. */
void json_set_clues(json_object *object, const Array *clues);
