/* Turns DWARF's entries into types. Records must have been named first, by the catalog. */
#pragma once

#include "report/types/type.h"

/* The record that an entry stands for, which can be set. NULL at first. */
Type **entry_record(TypeStore *store, const Dwarf_Die *entry);

/* The type that an entry's DW_AT_type gives. Never NULL. */
Type *entry_type(TypeStore *store, Dwarf_Die *entry);

/* 0 if it lacks the attribute, or that is no constant. */
size_t entry_number(Dwarf_Die *entry, unsigned attribute);

/* An Array of Member, without bit fields and virtual bases. Empty unless the type has members. */
const Array *type_members(Type *type);

/* A template's argument, counting only types. NULL if there is none. */
Type *type_argument(Type *type, unsigned index);

size_t type_alignment(Type *type);

/* Whether it, a base or a member declares one. */
bool type_has_destructor(Type *type);

#define FOR_EACH_CHILD(child, parent)                                                              \
    for (int status = dwarf_child(parent, &(child)); status == 0;                                  \
         status = dwarf_siblingof(&(child), &(child)))
