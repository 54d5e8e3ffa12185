/* What lies at an offset of a type. An array of any length, and a record that ends with one, go on
 * without end. */
#pragma once

#include "report/types/slot.h"

/* O(1), after the first time, for all but large records. */
Slot layout_slot(Type *type, size_t offset);

/* The member that has a pointer at an offset, or else data. NULL if there is none, or if the type
 * is a union of which several members could have it. */
const Member *layout_member(Type *type, size_t offset);

/* A member's type. That of a record's last is of any length, if it is an array of one. */
Type *layout_member_type(Type *record, const Member *member);

/* Whether `outer` is an `inner`, or has one, at an offset. */
bool layout_holds(Type *outer, size_t offset, const Type *inner);

/* If the type goes on without end, the element that it repeats and where the first is. Or NULL. */
Type *layout_tail(Type *type, size_t *offset);

/* Whether a record points at its own type. */
bool layout_is_link(Type *type);
