/* Callgrind's format, which KCachegrind and callgrind_annotate read. */
#pragma once

#include "output/file.h"

/* A FileWriter. The data is an Xtree. */
void callgrind_write(OutputFile *file, const void *xtree);
