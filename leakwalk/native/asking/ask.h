/* leakwalk --ask. */
#pragma once

/* Prints the answer to the words, which end with NULL, and writes the file that they ask for. Gives
 * the exit status. */
int ask(int pid, char **words);
