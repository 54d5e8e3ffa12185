/* Steady growth, in words. */
#pragma once

#include "core/base/output.h"
#include "core/model/history.h"

/* The lines that have grown steadily, under a heading. Nothing if there are none. */
void list_trends(Output *out, const History *history, unsigned most);
