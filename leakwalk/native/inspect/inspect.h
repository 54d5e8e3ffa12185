/* leakwalk --inspect: explains the memory of a process that nobody has recorded, or of its core. */
#pragma once

/* The arguments are those after the options. Gives the exit status. */
int inspect(char **arguments);

/* For any other use of leakwalk-native. */
void inspect_refuse_its_options(void);
