/* Small graphs that are written out in full, and all that turns them into real ones, into files and
 * into text. The cases build and save graphs only through this. */
#pragma once

#include "core/formats/profile_file.h"
#include "core/graph/sink.h"
#include "record/scan/own_process.h"
#include "support/code.h"

/* So that a set of nodes fits in a number. */
enum { SKETCH_MOST_NODES = 64, SKETCH_MOST_POINTERS = 8 };
typedef ULong NodeSet;
#define NODE_BIT(node) (1ULL << (node))
#define SET_HAS(set, node) (((set) >> (node)) & 1)

typedef struct {
    BlockFacts block;
    Root root;
    bool has_note;
    Note note;
    unsigned count;
    Pointer pointers[SKETCH_MOST_POINTERS];
} SketchNode;

typedef struct {
    unsigned word_bytes, block_count, node_count;
    SketchNode nodes[SKETCH_MOST_NODES];
} Sketch;

/* With every feature that a graph can have, but for those of tracking. The second adds them. */
Sketch sketch_at_random(void);
void sketch_track(Sketch *sketch);

/* A block is a digit, which is its numbered_stack, and has 16 bytes unless "/SIZE" follows. A root
 * is the first letter of its kind. After a node come the blocks that it points at (>) or into (~),
 * by their place from 0. So in "1>1 2/32 g>0" a global holds a block, which holds another. */
Sketch sketch_of(const char *text);

Graph *sketch_build(const Sketch *sketch, Arena *arena);

/* Calls `check` for many random graphs. Every other one is in lasting memory, where the sanitizer
 * sees the end of each array. */
void each_random_graph(void (*check)(const Sketch *sketch, Graph *graph));

/* A list of `count` like blocks that a global holds, with links both ways. */
Graph *graph_of_list(Arena *arena, unsigned count);

/* A sink that writes down all that it is given. Stacks are spelled out, so a graph that is read
 * from a file has the same transcript. */
typedef struct {
    GraphSink sink;
    Buffer text;
} Transcript;

Transcript transcript_start(void);
const char *transcript_of_sketch(const Sketch *sketch);
const char *transcript_of_graph(const Graph *graph);

/* Of the pretend process, with every heuristic and class. */
ScanOptions usual_scan(void);
const char *transcript_of_scan(ScanOptions options);

/* The bytes of a profile file, which the caller deletes. `graph` can be NULL. */
Array *file_of(Profile profile, const Graph *graph);

/* Both give NULL, or what is wrong. What is read lasts until the process ends. */
const char *file_read(const Array *bytes, size_t length, ProfileFile *file);
const char *file_read_graph(const ProfileFile *file, Arena *arena, Graph **graph);
