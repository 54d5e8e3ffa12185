/* Which process writes an output whose name has no %p. It is the first process. But a daemon, whose
 * ancestors have all gone, is the process that the user meant, and inherits the name. A process
 * that has two children at once is a master with workers, and the name goes no further. */
#pragma once

#include "valgrind/platform/valgrind_api.h"

void lineage_before_fork(void);
void lineage_in_parent(Int child);
void lineage_in_child(void);

Bool lineage_has_plain_name(void);

/* Whether it has ended, even if nobody has waited for it. */
Bool process_is_gone(Int process);
