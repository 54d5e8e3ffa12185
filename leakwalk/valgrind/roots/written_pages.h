/* Asks the kernel which pages exist, for process_each_written_run. */
#pragma once

#include "record/process/pagemap.h"
#include "valgrind/platform/valgrind_api.h"

/* After each scan, however that ends, and before its arena is cleared. */
void written_pages_forget(void);

/* The kernel's table of the process's pages. Negative if it cannot be used. */
Int open_pagemap(void);
