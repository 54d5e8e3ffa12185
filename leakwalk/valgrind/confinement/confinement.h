/* Follows the system calls by which a program gives up files: it becomes another user, changes its
 * root, or drops its rights. What the tool will need is opened just before, and what is lost all
 * the same is reported just after. No right is kept but that to the files so opened. */
#pragma once

#include "valgrind/platform/valgrind_api.h"

/* Gives whether the call is one of those. */
Bool confinement_before_syscall(UInt number, const UWord *arguments);
void confinement_after_syscall(void);

/* Whether the program has made such a call, or has added a filter of system calls. */
Bool confinement_has_begun(void);
