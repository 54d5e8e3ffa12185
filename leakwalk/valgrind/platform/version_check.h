#pragma once

/* Warns if Valgrind's files are of another release than the tool was linked with. The core itself
 * checks nothing. */
void version_check(void);
