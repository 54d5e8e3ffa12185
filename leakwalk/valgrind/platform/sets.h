/* Short forms for Valgrind's ordered sets. */
#pragma once

#include "valgrind/platform/valgrind_api.h"

/* A set of `type`, ordered by its word-sized member `key`. */
#define NEW_SET(type, key)                                                                         \
    VG_(OSetGen_Create)(offsetof(type, key), NULL, VG_(malloc), #type, VG_(free))

/* A zeroed node, which is not in the set yet. */
void *set_new_node(OSet *set, SizeT size);
void set_delete(OSet *set, UWord key);

/* The node with the lowest key that is at least `key`, or NULL. Restarts the set's iterator. */
void *set_first_from(OSet *set, UWord key);
