/* Runs another program for a copy of the process. */
#pragma once

/* The first argument is its path. It has no environment. Gives its number, or -1. */
int helper_start(char *const arguments[], int input, int output);

/* Waits for it, and gives its exit status, or -1 if it has none. */
int helper_finish(int helper);

/* The status of one that could not be run. */
enum { HELPER_NOT_FOUND = 127 };
