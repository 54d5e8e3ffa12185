/* The few lines printed at exit. */
#pragma once

void summary_print(void);
