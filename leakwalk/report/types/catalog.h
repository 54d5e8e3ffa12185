/* An index of some objects' debug info: their records by name, and their globals and functions by
 * address. */
#pragma once

#include "report/types/type.h"

typedef struct {
    TypeStore store;
    HashTable names, copies, by_last_name, by_object;
    HashTable locals; /* For variables.c. */
    Array *records;   /* Of Type *: every definition. */
} Catalog;

Catalog *catalog_new(Arena *arena, unsigned word_bytes);

/* Reads all of an object's debug info, if it has any, and once. Add every object before asking. */
void catalog_add(Catalog *catalog, const CodeObject *object);

/* The type of the global that holds an address of the run, and where that starts. Or NULL. */
Type *catalog_global(Catalog *catalog, const CodeObject *object, Addr address, Addr *start);

/* The function that holds an address of the run, or NULL. */
Dwarf_Die *catalog_function(Catalog *catalog, const CodeObject *object, Addr address);

/* The class that RTTI calls so. NULL if there is none, or more than one. */
Type *catalog_class(Catalog *catalog, const char *name);
