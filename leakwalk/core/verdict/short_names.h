/* Shortens the names in lines that are for a person. */
#pragma once

#include "core/base/output.h"

/* Prints lines of text with template arguments as <>, a long list of parameters as (...), and an
 * object by its file's name alone. */
void print_with_short_names(Output *out, const char *text);
