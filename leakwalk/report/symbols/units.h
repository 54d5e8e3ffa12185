/* DWARF's units and entries, wherever they are kept. With split DWARF, a debug file has only a
 * *skeleton* of each unit, with its addresses and lines, and the entries are in a .dwo or .dwp
 * file. dwz moves the entries that several debug files share to one more.
 *
 * An entry's offset is therefore not enough to find it again: keep the Dwarf_Die, or key it by its
 * `addr`. What cannot be read is named on standard error. */
#pragma once

#include "report/host/host.h"

#include <elfutils/libdw.h>

/* Gives a file's name to the messages about it. */
void units_name_file(Dwarf *dwarf, const char *path);

/* Steps to the next unit, from a cursor that starts as NULL, and gives its top entry. A skeleton is
 * resolved as by unit_contents. */
bool units_next(Dwarf *dwarf, Dwarf_CU **cursor, Dwarf_Die *top);

/* The same, but it leaves skeletons as they are, and so opens no file. */
bool units_next_skeleton(Dwarf *dwarf, Dwarf_CU **cursor, Dwarf_Die *top);

/* The top entry of a skeleton's split unit. For any other unit, or if that is missing, its own. */
Dwarf_Die unit_contents(Dwarf_Die *unit);

/* Says that libdw has just failed to read a part of a unit, such as "the lines". */
void unit_complain(Dwarf_Die *unit, const char *part);

/* Use these three for dwarf_formref_die, dwarf_attr_integrate and dwarf_diename, which in elfutils
 * 0.188 follow a reference to a .debug_sup file into the wrong file. Each takes NULL. */
Dwarf_Die *entry_referred_to(Dwarf_Attribute *reference, Dwarf_Die *result);
Dwarf_Attribute *entry_attribute(Dwarf_Die *entry, unsigned name, Dwarf_Attribute *result);
const char *entry_name(Dwarf_Die *entry);
