/* The variables by which the launcher has the library loaded. It puts our libraries first in
 * LD_PRELOAD, and a space before the user's value if there was one. */
#pragma once

/* Takes them out, so that the program sees the environment that it was started in. */
void environment_restore(void);

/* A copy that has them again, for exec. It lasts until the next call. Gives the argument if there
 * is no memory. */
char **environment_with_ours(char **programs);
