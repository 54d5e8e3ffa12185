/* The scan: reads the blocks and the roots of the live process, and gives their graph to a sink.
 * Every thread must be stopped. It is conservative: any aligned word that looks like a pointer is
 * one. O(words of roots and blocks), in four bytes of memory a block. */
#pragma once

#include "core/graph/sink.h"

typedef struct {
    unsigned heuristics;
    Addr pointer_mask; /* The bits of a word that are the address. */
    bool finds_classes;
    bool finds_pointers;  /* Without, the graph has only its blocks. */
    bool ignores_nothing; /* For --heap=no, under which no site is counted. */
    bool hides_pools;     /* For a leak check: see pool_chunks.h. */
} ScanOptions;

void scan_heap(Arena *arena, ScanOptions options, GraphSink *sink);

/* The same, into memory. */
Graph *scan_into_graph(Arena *arena, ScanOptions options);
