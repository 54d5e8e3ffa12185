/* The file that holds all that a run knows, with no rule applied. leakwalk-report reads it. */
#pragma once

#include "output/chain.h"
#include "output/file.h"

/* What only a walk can tell. Each part is NULL if there was none. */
typedef struct {
    XArray *usage_by_kind[LEAK_GARBAGE + 1];
    Holdings holdings;
} WalkFindings;

/* A FileWriter. The data is WalkFindings. */
void profile_file_write(OutputFile *file, const void *findings);
