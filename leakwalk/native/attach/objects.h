/* The process's loaded objects, from its loader's list. They are read from its memory, since their
 * files may have been replaced, or be in a container. */
#pragma once

#include "native/shared/dynamic.h"

/* False while the loader is starting the program or changing the list. */
bool objects_are_ready(void);

/* Gives the objects in turn, the program first. `cursor` starts as 0. */
bool objects_next(Addr *cursor, Dynamic *object);

/* The first definition of a symbol, or 0. */
Addr objects_find(const char *name);
