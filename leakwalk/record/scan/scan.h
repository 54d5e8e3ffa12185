/* The scan: reads the blocks and the roots of a process, and gives their graph to a sink. It is
 * conservative: any aligned word that looks like a pointer is one. O(words of roots and blocks), in
 * four or five bytes of memory a block. */
#pragma once

#include "record/observed/process.h"

typedef struct {
    unsigned heuristics;
    Addr pointer_mask; /* The bits of a word that are the address. */
    bool finds_classes;
    bool finds_pointers;  /* Without, the graph has only its blocks. */
    bool ignores_nothing; /* For --heap=no, under which no site is counted. */
    bool needs_no_kinds;  /* What seems lost in a running process is not made sure of. */
    bool needs_no_notes;  /* Trackers then say only who stored each pointer. */
    bool hides_pools;     /* For whoever gives the process its blocks: see pool_chunks.h. */
} ScanOptions;

void scan_process(Process *process, Arena *arena, ScanOptions options, GraphSink *sink);

/* A recorder's way to scan its process. */
typedef void (*Scanner)(Arena *arena, ScanOptions options, GraphSink *sink);

Graph *scan_into_graph(Scanner scanner, Arena *arena, ScanOptions options);
