/* Massif's format, which ms_print and massif-visualizer read. docs/reference.md describes it. */
#pragma once

#include "blame/view.h"
#include "output/file.h"
#include "profile/snapshot.h"

extern double massif_threshold; /* Per cent. */

/* A FileWriter. The data is an XArray of Snapshot. */
void massif_write_snapshots(OutputFile *file, const void *snapshots);

void massif_write_header(OutputFile *file);

/* Deletes the usage, which is NULL for a snapshot with no tree. */
void massif_write_snapshot(OutputFile *file, UInt number, const Snapshot *snapshot, XArray *usage,
                           ViewOf view_of, const HChar *root_label);
