/* The sink that writes a graph as the data records of a profile file. It holds only one record in
 * memory, and the names of classes and globals. */
#pragma once

#include "core/formats/graph_format.h"
#include "core/model/profile.h"

typedef struct {
    GraphSink sink;
    Output *out;
    FirstRows first;
    GraphCoding coding;
    HashTable texts;
    uint8_t *piece, *next;
} GraphWriter;

/* `first` are the profile's, from which the file counts. */
GraphWriter graph_writer(Arena *arena, Output *out, FirstRows first);
void graph_writer_finish(GraphWriter *writer);
