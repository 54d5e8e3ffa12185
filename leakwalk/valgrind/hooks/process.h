/* Follows the life of the process: threads running and ending, signals, system calls and fork. */
#pragma once

/* `on_end` is called once, when the last thread ends. */
void process_register(void (*on_end)(void));

/* Once the options are known. */
void process_init(void);
