/* The page's frames: each distinct label once, with a short form and maybe the source around it. */
#pragma once

#include "report/commands/changes.h"
#include "report/host/json.h"

typedef struct {
    json_object *rows;
    const ProfilePair *pair; /* Of a comparison, whose frames are matched as diff's are. Or NULL. */
    bool is_at_earlier;      /* The frames that come now are of that comparison's first run. */
    HashTable by_frame, by_label, by_store;
} FrameTable;

/* Without parameters and template arguments. */
const char *frame_short_function(SourceFrame *frame);

unsigned frame_number(FrameTable *table, SourceFrame *frame);

/* The same for a frame that gets the blame, which also has its source if --source-dir has that. */
unsigned site_number(FrameTable *table, SourceFrame *frame);

/* The same for a place that a sentence names, which keeps its line whatever the builds are. */
unsigned place_number(FrameTable *table, SourceFrame *frame);

/* The place that a store of a pointer is put down to. */
unsigned place_of_store(FrameTable *table, ContextId context);

/* The site that lists put a context down to. */
unsigned site_of_context(FrameTable *table, ContextId context);

void frame_table_destroy(FrameTable *table);
