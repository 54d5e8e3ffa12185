/* Reads a superblock, to say whether a store in it may change a reference count. Each call costs at
 * most its statements. */
#pragma once

#include "valgrind/track/tracker.h"

typedef enum {
    STORE_IS_NO_CHANGE, /* A constant, a copy within the heap, or a sum that is too large. */
    STORE_ADDS,
    STORE_MAY_ADD, /* Its value was worked out before the superblock. */
} StoreKind;

StoreKind store_kind(const Access *store);

/* Whether the address is made from the stack pointer, or from what may be a frame pointer in the
 * way that a local's is. */
Bool store_is_to_local(const Access *access);

/* The same, or made from a frame pointer that now points into the stack, as Thumb's locals are.
 * That may not hold the next time that the code runs. */
Bool store_seems_to_local(const Access *access);

/* CHANGE_IS_TESTED, CHANGE_INDEXES and CHANGE_IS_ONE_OF_MANY, for a store that adds. */
UInt store_traits(const Access *store);

/* After the last call about a superblock. Notes whether its successors follow a test of a word. */
void store_analysis_finish(const IRSB *block);
