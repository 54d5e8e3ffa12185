/* Output files, on the workstation. Each is made in memory, and then saved whole. */
#pragma once

#include "report/host/host.h"

/* To standard output if there is no path. Gives NULL, or what went wrong. */
const char *output_save(const char *path, const Array *bytes);

/* Writes bytes in gzip's format. */
void output_gzip(Output *out, const char *bytes, size_t count);
