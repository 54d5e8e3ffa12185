/* The words that some commands take before their file, as the monitor's do. Each of these fails on
 * a bad one, and on any that follows the last that it reads. */
#pragma once

#include "report/commands/commands.h"

/* A number of rows at `index`, or else that of --lines. */
unsigned words_count(const Request *request, unsigned index);
Addr words_address(const Request *request);

void words_end_at(const Request *request, unsigned count);
