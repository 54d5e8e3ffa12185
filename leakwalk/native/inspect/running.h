/* Runs another program, and waits for it. */
#pragma once

/* The arguments end with NULL, and the descriptors become its input and its output. Gives its
 * status as waitpid does, or -1 if it cannot be run. */
int run_program(const char *const *arguments, int input, int output);
