/* A usage: how much each calling context accounts for, at one moment and by one measure. Every
 * report is made from one. It is an XArray of Share, and the caller deletes it. */
#pragma once

#include "stacks/contexts.h"

typedef struct {
    ContextId context;
    Long bytes, blocks; /* Negative only in a difference. */
} Share;

/* A share of nothing is left out. */
void usage_add(XArray *usage, ContextId context, Long bytes, Long blocks);

Share usage_total(const XArray *usage);
