/* Follows the life of the process: threads running and ending, signals, system calls and fork. */
#pragma once

void process_register(void);

/* Once the options are known. */
void process_init(void);
