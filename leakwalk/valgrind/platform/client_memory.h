/* Beside what record/process/process.h asks of the program's memory. */
#pragma once

/* Call after each system call, which may make a page unreadable that has been probed. */
void client_memory_forget_probes(void);
