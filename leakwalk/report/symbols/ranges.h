/* Ranges of addresses, each with a number. They are an Array of Range. */
#pragma once

#include "report/host/host.h"

typedef struct {
    guint64 start, end;
    guint64 value;
} Range;

/* Of those with one start, the last that was added wins. */
void ranges_sort(Array *ranges);

/* The last range to start at or below an address, if it holds it. Otherwise NULL. */
const Range *ranges_find(const Array *sorted, guint64 address);
