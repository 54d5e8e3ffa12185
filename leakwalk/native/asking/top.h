/* leakwalk --top. */
#pragma once

/* Shows the process until a key or its end says to stop. With no terminal, it prints one table.
 * Gives the exit status. */
int top(int pid);
