/* The lines of source around a site, or another place that the page names. Nothing outside
 * --source-dir is read, whatever paths a profile or its debug info may name. */
#pragma once

#include "core/blame/source_frame.h"
#include "report/host/json.h"

/* Adds the key "source", if the folder has the frame's file and that has its line. */
void source_excerpt_add(json_object *row, SourceFrame *frame);
