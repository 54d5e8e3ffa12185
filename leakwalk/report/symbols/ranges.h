/* Ranges of addresses, each with a number. They are a GArray of Range. */
#pragma once

#include "base/valgrind_api.h"

typedef struct {
    guint64 start, end;
    guint64 value;
} Range;

/* Of those with one start, the last that was added wins. */
void ranges_sort(GArray *ranges);

/* The last range to start at or below an address, if it holds it. Otherwise NULL. */
const Range *ranges_find(const GArray *sorted, guint64 address);
