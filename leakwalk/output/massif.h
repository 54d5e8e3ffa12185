/* Massif's format, which ms_print and massif-visualizer read. docs/reference.md describes it. */
#pragma once

#include "blame/view.h"
#include "output/file.h"
#include "profile/timeline.h"

typedef struct {
    const HChar *description; /* The options that were given. */
    const HChar *root_label;
    double threshold; /* Per cent. */
} MassifOptions;

extern MassifOptions massif_options;

/* A FileWriter. The data is an XArray of Snapshot. */
void massif_write_snapshots(OutputFile *file, const void *snapshots);

void massif_write_header(OutputFile *file);

/* Deletes the usage, which is NULL for a plain snapshot. */
void massif_write_snapshot(OutputFile *file, UInt number, const Snapshot *snapshot, XArray *usage,
                           ViewOf view_of, const HChar *root_label);
