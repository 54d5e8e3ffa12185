/* Which process writes an output whose name has no %p. It is the first process. But a daemon, whose
 * ancestors have all gone, is the process that the user meant, and inherits the name. A process
 * that has two children at once is a master with workers, and the name goes no further. Nor does it
 * go into another pid namespace, from where nobody can tell who has gone.
 *
 * A master with one worker looks like a daemon's parent, so inheritance.h keeps what it wrote.
 *
 * Nothing here allocates, so it can run in a handler of fork. */
#pragma once

#include "core/base/types.h"

/* Each child starts with a copy of its parent's. A zeroed one is the first process's. */
typedef struct {
    int ancestors[16];
    unsigned generation; /* Beyond the room for ancestors, no process has the name. */
    int last_child;      /* The parent sets it after each fork. */
    bool is_in_other_namespace;
} Lineage;

/* Whether a process has ended, even if nobody has waited for it. */
typedef bool (*GoneTest)(int process);

/* Ask before a fork. The first process of which it holds is the master, which all the processes of
 * the run must then learn, since a first child cannot otherwise know of a second. */
bool lineage_makes_master(const Lineage *lineage, GoneTest is_gone);

/* In the child. `sees_parent` is whether getppid gives other than 0. */
void lineage_descend(Lineage *lineage, int parent, bool sees_parent);

/* `master` is 0 if there is none. */
bool lineage_has_plain_name(const Lineage *lineage, int process, int master, GoneTest is_gone);
