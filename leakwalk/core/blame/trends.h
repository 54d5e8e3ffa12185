/* Finds the lines whose live bytes have risen steadily under steady work. */
#pragma once

#include "core/blame/ranking.h"
#include "core/model/history.h"

typedef struct {
    const char *label; /* As in a ranking. */
    Long bytes;        /* At the latest sample. */
    double bytes_per_second;
} Trend;

/* An Array of Trend, fastest first, which the caller deletes. */
Array *trends_find(const History *history);
