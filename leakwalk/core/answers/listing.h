/* Stacks and tables as text, for the log and for the debugger alike. */
#pragma once

#include "base/text.h"
#include "blame/ranking.h"

void list_stack(Printer print, View view);

typedef struct {
    UInt most;
    Bool with_stacks; /* Under each line, the callers of its largest stack. */
    Bool as_growth;   /* With signs, and without shares. */
} ListStyle;

/* The lines that hold the most bytes. Deletes the usage, and gives how many it listed. */
UInt list_sites(Printer print, XArray *usage, ListStyle style);
