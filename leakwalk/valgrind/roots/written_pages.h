/* Asks the kernel which pages exist, for process_each_written_run. */
#pragma once

/* After each scan, however that ends, and before its arena is cleared. */
void written_pages_forget(void);
