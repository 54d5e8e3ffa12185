/* Finds the lines whose live bytes have risen steadily through the run. */
#pragma once

#include "blame/ranking.h"

typedef struct {
    const HChar *label; /* As in a ranking. */
    Long bytes;         /* At the latest sample. */
    double bytes_per_second;
} Trend;

/* An XArray of Trend, fastest first, which the caller deletes. */
XArray *trends_find(void);
