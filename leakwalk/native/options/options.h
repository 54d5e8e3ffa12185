/* The options of --native. The launcher checks them, and hands them to the library as one string,
 * in which each ends with OPTION_END. */
#pragma once

#include "core/options/command_line.h"

#define OPTIONS_VARIABLE "LEAKWALK_NATIVE_OPTIONS"
#define OPTION_END "\x1f"

/* Leaves the files' names absolute, with all but %p filled in. */
void options_read(const char *all);

/* An output's name for one process. With no %p, any but the first adds its number. */
const char *options_file_of(const char *file, int process);
