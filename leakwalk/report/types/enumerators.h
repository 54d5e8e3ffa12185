/* The values of the names in a program's enums. */
#pragma once

#include <elfutils/libdw.h>

/* Of the unit that has an entry: in decimal, and interned. NULL if it has no such name, or has it
 * with two values. The name is interned. O(1), once the unit has been read. */
const char *enumerator_value(Dwarf_Die *entry, const char *name);
