/* What debug info does not say of the standard libraries of C++ and Rust: which type lies behind a
 * container's untyped pointers and buffers. */
#pragma once

#include "report/types/slot.h"

/* As type_members, with a buffer replaced by what it holds. It also gives the type its name. */
const Array *library_members(Type *type);

/* A slot of one of a type's members, as that type uses it. */
Slot library_adapt(Type *type, Slot slot);

/* Whether a pointer to this type points past its elements, at their control bytes. */
bool library_is_swiss_table(const Type *type);

/* Whether the type's members are ones that the programmer never writes. */
bool library_hides_members(Type *type);
