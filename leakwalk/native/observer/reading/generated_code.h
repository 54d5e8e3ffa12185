/* The observer as a host of record/generated/perf_map.h. It finds the map through the process's own
 * root, and keeps it open for after the process has ended. */
#pragma once

void generated_code_init(void);
