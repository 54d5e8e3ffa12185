/* What a profile file holds, once it is read. */
#pragma once

#include "core/model/chain.h"
#include "core/model/profile.h"

/* The names that the run knew for an address. */
typedef struct {
    const CodeObject *object;
    Addr address;
    Array *frames; /* Of SourceFrame, as from platform_frames_at. */
} NamedPlace;

/* Part of a graph, where it lies in the file's bytes. */
typedef struct {
    const uint8_t *bytes;
    size_t length;
    uint32_t checksum;
} DataPiece;

/* The walk that the profile notes is in one of the last two. */
typedef struct {
    Profile profile;
    Array *places;     /* Of NamedPlace. */
    Array *graph_data; /* Of DataPiece, for graph_read. */
    Array *chains;     /* Of Chain: format 1 has those of the largest lines, and no graph. */
} ProfileFile;
