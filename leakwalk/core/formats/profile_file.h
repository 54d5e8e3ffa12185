/* What a profile file holds, once it is read. */
#pragma once

#include "core/model/profile.h"

/* The names that the run knew for an address. */
typedef struct {
    const CodeObject *object;
    Addr address;
    Array *frames; /* Of SourceFrame, as from platform_frames_at. */
} NamedPlace;

typedef struct {
    Profile profile;
    Array *places; /* Of NamedPlace. */
} ProfileFile;
