/* A usage: how much each calling context accounts for, at one moment and by one measure. Every
 * report is made from one. It is an Array of Share, and the caller deletes it. */
#pragma once

#include "core/base/text.h"
#include "core/model/contexts.h"

typedef struct {
    ContextId context;
    Long bytes, blocks; /* Negative only in a difference. */
} Share;

/* A share of nothing is left out. */
void usage_add(Array *usage, ContextId context, Long bytes, Long blocks);

Share usage_total(const Array *usage);

/* "1,024 B in 2 blocks", for as long as text_brief's lasts. The second pads the bytes to a column.
 */
#define text_share(share) (brief_share(share, 0).text)
#define text_share_in_column(share) (brief_share(share, 14).text)
BriefText brief_share(Share share, int width);
