/* The lines of a perf map, in which a runtime says where it has put each function: a start and a
 * size in hexadecimal, and then a name.
 *
 * Nothing here allocates or uses core/, so the native library can link it. */
#pragma once

#include "core/base/types.h"

/* A process's map has its pid after this, as the process knows that, and then the suffix. */
#define PERF_MAP_PREFIX "/tmp/perf-"
#define PERF_MAP_SUFFIX ".map"

/* A longer line has its name cut. */
enum { MAP_LONGEST_LINE = 4096 };

typedef struct {
    Addr first, last;
    ULong name_offset; /* In the file. */
    unsigned name_length;
} MapLine;

/* It starts with only its functions. */
typedef struct {
    size_t (*read)(ULong offset, char *bytes, size_t count); /* Gives how many it has read. */
    void (*visit)(const MapLine *line);
    ULong offset;
    bool is_in_long_line;
    char buffer[MAP_LONGEST_LINE];
} MapReader;

/* Visits the lines from its offset to `end`, but for those that are malformed. A last one that has
 * no end yet is left for the next time. */
void map_lines_read(MapReader *reader, ULong end);
