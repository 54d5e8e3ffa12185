/* Output files, on the workstation. Each is made in memory, and then saved whole. */
#pragma once

#include "output/file.h"

struct OutputFile {
    GString *bytes;
};

/* To standard output if there is no path. Gives NULL, or what went wrong. */
const char *output_save(const char *path, const GString *bytes);

/* Adds `plain` to `packed`, in gzip's format. */
void output_gzip(GString *packed, const GString *plain);
