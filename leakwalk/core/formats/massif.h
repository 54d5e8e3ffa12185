/* Massif's format, which ms_print and massif-visualizer read. docs/reference.md describes it. */
#pragma once

#include "core/base/output.h"
#include "core/formats/xtree.h"
#include "core/model/profile.h"

extern double massif_threshold; /* Per cent. */

/* Uses only the profile's run and its snapshots. */
void massif_write(Output *out, const Profile *profile);

/* With one snapshot for each event. */
void massif_write_xtree(Output *out, const Run *run, const Xtree *xtree);
