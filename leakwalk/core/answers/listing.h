/* Stacks and tables as text, for the log and for the debugger alike. */
#pragma once

#include "core/base/text.h"
#include "core/blame/ranking.h"
#include "core/model/resources.h"

void list_stack(Output *out, View view);

typedef struct {
    unsigned most;
    unsigned callers; /* Shown under each line, from its largest stack. */
    bool as_growth;   /* With signs, and without shares. */
    Resource resource;
    Long least_bytes;
} ListStyle;

/* The lines that hold the most bytes. Gives how many it listed. */
unsigned list_sites(Output *out, const Array *usage, ListStyle style);

/* One line that names the found wrappers which a usage's lines have passed over, if there are any.
 */
void list_passed_wrappers(Output *out, const Array *usage);
