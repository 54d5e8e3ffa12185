/* Close looks at the heap, on request. Contents are printed here and stored nowhere. */
#pragma once

#include "base/text.h"
#include "walk/graph.h"

void inspect_pointers_to(Printer print, const Graph *graph, NodeId block);

/* Live totals by C++ class. */
void inspect_types(Printer print, const Blocks *blocks, UInt most);

/* A few of `chosen`, an XArray of NodeId, evenly spread, with their first bytes. */
void inspect_samples(Printer print, const Blocks *blocks, const XArray *chosen);
