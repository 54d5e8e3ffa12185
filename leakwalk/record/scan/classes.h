/* C++ objects, known by their run-time type information. */
#pragma once

#include "base/valgrind_api.h"

/* The class of the object, or of the whole object, whose virtual table pointer is at an address.
 * `offset` is how far into the whole object that is. NULL if there is none; interned and escaped.
 */
const HChar *class_at(Addr address, Word *offset);

/* The class of the object that a block starts with. */
const HChar *class_of_block(Addr start, SizeT size);
