/* Beside what record/process/process.h asks of the program's memory. */
#pragma once

#include "core/base/platform.h"

/* As program_can_read, and quicker for places that are asked about again and again. */
bool client_memory_is_mapped(Addr start, size_t bytes);

/* Call after each system call, which may make a page unreadable that has been probed. */
void client_memory_forget_probes(void);
