/* A Recorder's side walks. Each is a child of the observer with a copy of the process, and so has
 * the objects, mappings and stacks as they were at that moment. */
#pragma once

#include "record/run/recorder.h"

SideWalk *side_walk_start(SideWork work, void *data);
bool side_walk_finish(SideWalk *walk, Output *result);

/* Call it now and then, so that those which have ended do not stay as zombies. */
void side_walks_reap(void);

/* Kills those that still run. An orphan could become a child of the program. */
void side_walks_end(void);
