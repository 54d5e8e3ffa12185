/* Steady growth, in words. */
#pragma once

#include "core/base/output.h"
#include "core/model/history.h"

/* The lines that have grown steadily, under a heading. Nothing if there are none. */
void list_trends(Output *out, const History *history, unsigned most);

/* The same for an Array of Trend that has been found already. */
void list_found_trends(Output *out, const Array *trends, Resource resource, unsigned most);

/* "900 B/s" or "36 threads/hour", with the number padded to `width`. */
BriefText brief_rate(Resource resource, double per_second, int width);
